#pragma once

#include <functional>
#include <vector>

#include "core/ledger/object.hpp"

namespace gpumock::opencl {

// Those of a context or a memory object, which forwards its own two events to this.
class DestructorCallbacks {
 public:
  void add(std::function<void()> callback) { callbacks_.push_back(std::move(callback)); }
  bool empty() const { return callbacks_.empty(); }
  void on_death(const core::Object& object);
  // Runs them, newest first.
  void on_retire();

 private:
  std::vector<std::function<void()>> callbacks_;
  bool awaits_commands_ = false;
};

}  // namespace gpumock::opencl
