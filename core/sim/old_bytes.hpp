// What host-visible memory held before a command wrote it. A host that may be polling is shown
// this.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/order/byte_set.hpp"

namespace gpumock::core {

inline constexpr std::size_t max_old_bytes = std::size_t{64} << 10;

class OldBytes {
 public:
  // Empty if the memory is not mapped.
  static std::optional<OldBytes> take(ByteRange range);

  const ByteRange& range() const { return range_; }
  // Empty for a byte that was not kept.
  std::optional<std::byte> at(std::uintptr_t address) const;

 private:
  using Word = std::array<std::byte, 8>;

  explicit OldBytes(ByteRange range);
  void read();

  ByteRange range_;
  std::vector<std::byte> ends_;  // as many from the start as from the end; all of a short range
  std::optional<Word> filler_;   // what a long range seems to repeat between its ends
};

}  // namespace gpumock::core
