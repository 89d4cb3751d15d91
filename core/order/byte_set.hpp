// A set of byte offsets, stored as a bitmap for each page that has any.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace gpumock::core {

struct ByteRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

// It needs no lock.
class ByteSet {
 public:
  static constexpr std::size_t page_bytes = 4096;
  using Bits = std::array<std::uint64_t, page_bytes / 64>;

  struct Page {
    std::size_t index = 0;
    std::unique_ptr<Bits> bits;  // null if it has every byte
  };

  ByteSet() = default;
  // `pages` must be sorted by index.
  explicit ByteSet(std::vector<Page> pages) : pages_(std::move(pages)) {}

  bool empty() const { return pages_.empty(); }
  const std::vector<Page>& pages() const { return pages_; }
  // From the first page to the last. The set must not be empty.
  ByteRange span() const;

  // The first run of consecutive bytes in `range`.
  std::optional<ByteRange> first_run_in(ByteRange range) const;
  std::optional<ByteRange> first_run_shared_with(const ByteSet& other) const;

  void add(ByteSet other);
  void remove(const ByteSet& other);

 private:
  std::vector<Page>::const_iterator first_page_from(std::size_t index) const;
  // The first offset in `range` whose membership equals `is_member`, or else the end of the range.
  std::uintptr_t find(ByteRange range, bool is_member) const;

  std::vector<Page> pages_;
};

}  // namespace gpumock::core
