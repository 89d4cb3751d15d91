// The bytes that a launch has touched, gathered from its workers.
#pragma once

#include "engine/run/worker.hpp"

namespace gpumock::engine {

class Touched {
 public:
  struct Entry {
    const core::Object* owner = nullptr;
    core::Storage* storage = nullptr;
    core::ByteSet bytes[3];  // by AccessKind
  };

  // Each moves the bytes out of its argument.
  void take_from(const Worker& worker);
  void take_from(Touched& other);

  // Whether one has written what the other has touched, other than both by atomics.
  bool is_in_conflict_with(const Touched& other) const;
  const std::vector<Entry>& entries() const { return entries_; }
  // Also includes the bytes that the worker has not handed over yet.
  core::Footprint into_footprint(const Worker& worker);

 private:
  Entry& entry_for(const core::Object* owner, core::Storage* storage);

  std::vector<Entry> entries_;
};

}  // namespace gpumock::engine
