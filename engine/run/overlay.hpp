// Copies of a launch's buffers as they were before a stretch of it, in which undefined bytes may
// hold garbage. Pages are copied when they are first touched.
#pragma once

#include <deque>
#include <optional>

#include "core/sim/storage.hpp"
#include "core/sim/undefined_bytes.hpp"
#include "engine/run/marks.hpp"

namespace gpumock::engine {

struct Track;

class Overlay {
 public:
  class Pages {
   public:
    Pages(const Track& original, std::optional<core::Garbage> garbage);

    std::byte* bytes() const { return bytes_; }
    void fill(core::ByteRange range);

   private:
    friend class Overlay;

    void disturb(std::size_t page);

    const Track& original_;
    std::optional<core::Garbage> garbage_;
    std::unique_ptr<std::byte[], Free> memory_;
    std::byte* bytes_;
    std::vector<bool> is_filled_;
  };

  // Throws std::bad_alloc.
  void add(const Track& original, std::optional<core::Garbage> garbage) {
    pages_.emplace_back(original, garbage);
  }
  // Null if the real run of the launch has not used that storage.
  Pages* pages_of(const core::Storage& storage);

  void disturb_local_memory(std::byte* bytes) const;

  core::ByteRange local_range;  // the part of local memory that gets garbage
  core::Garbage local_garbage{};

 private:
  std::deque<Pages> pages_;
};

}  // namespace gpumock::engine
