// The bytes of one buffer that a stretch of a launch has changed, and what they held before.
#pragma once

#include <algorithm>
#include <vector>

#include "core/order/byte_set.hpp"

namespace gpumock::engine {

class WriteLog {
 public:
  // Before the write. `bytes` are the buffer's, or null if the old values are not wanted.
  void add(core::ByteRange range, const std::byte* bytes) {
    if (ranges_.empty() || ranges_.back().end != range.begin) ranges_.push_back({range.begin});
    ranges_.back().end = range.end;
    if (bytes) old_values_.insert(old_values_.end(), bytes + range.begin, bytes + range.end);
  }

  void clear() {
    ranges_.clear();
    old_values_.clear();
  }

  const std::vector<core::ByteRange>& ranges() const { return ranges_; }

  // Undoes the logged writes in a copy of the buffer.
  void take_back(std::byte* copy) const {
    auto end = old_values_.end();
    for (std::size_t index = ranges_.size(); index-- > 0;) {
      const core::ByteRange& range = ranges_[index];
      const auto size = static_cast<std::ptrdiff_t>(range.end - range.begin);
      std::copy(end - size, end, copy + range.begin);
      end -= size;
    }
  }

  std::size_t capacity() const {
    return ranges_.capacity() * sizeof(core::ByteRange) + old_values_.capacity();
  }

 private:
  std::vector<core::ByteRange> ranges_;
  std::vector<std::byte> old_values_;
};

}  // namespace gpumock::engine
