#include "engine/run/marks.hpp"

#include <algorithm>
#include <utility>

namespace gpumock::engine {
namespace {

bool join(core::ByteRange& range, const core::ByteRange& other) {
  if (other.begin > range.end || other.end < range.begin) return false;
  range = {std::min(range.begin, other.begin), std::max(range.end, other.end)};
  return true;
}

}  // namespace

void Marks::cover(std::size_t size) {
  const std::size_t pages = size / page_bytes + 1;
  if (pages <= directory_size_) return;
  directory_ = make_zeros<std::uint64_t*>(pages);
  directory_size_ = pages;
}

void Marks::set_in_page(std::size_t index, std::size_t begin, std::size_t end) {
  std::uint64_t*& words = directory_[index];
  if (!words) {
    const bool is_full = end - begin == page_bytes;
    touched_.push_back({index, is_full ? nullptr : std::make_unique<core::ByteSet::Bits>()});
    words = is_full ? full_page_.data() : touched_.back().bits->data();
  }
  if (words == full_page_.data()) return;
  const std::size_t first = begin / 64;
  const std::size_t last = (end - 1) / 64;
  const std::uint64_t from_begin = UINT64_MAX << begin % 64;
  const std::uint64_t to_end = UINT64_MAX >> (63 - (end - 1) % 64);
  if (first == last) {
    words[first] |= from_begin & to_end;
    return;
  }
  words[first] |= from_begin;
  std::fill(words + first + 1, words + last, UINT64_MAX);
  words[last] |= to_end;
}

void Marks::set(core::ByteRange range) {
  for (std::size_t at = range.begin; at < range.end;) {
    const std::size_t start = at / page_bytes * page_bytes;
    const std::size_t end = std::min(range.end, start + page_bytes);
    set_in_page(start / page_bytes, at - start, end - start);
    at = end;
  }
}

void Marks::add(core::ByteRange range) {
  if (!join(range_, range)) set(std::exchange(range_, range));
}

void Marks::set_rows(const Rows& rows) {
  const auto& [first, pitch, count] = rows;
  if (count > 0 && first.end - first.begin >= pitch)
    return add({first.begin, first.end + (count - 1) * pitch});
  for (std::size_t row = 0; row < count; ++row)
    set({first.begin + row * pitch, first.end + row * pitch});
}

void Marks::flush_rows() {
  if (std::exchange(rows_made_, 0) == 0) return;
  for (Rows& rows : rows_) set_rows(std::exchange(rows, {}));
}

void Marks::add_rows(core::ByteRange first, std::size_t pitch, std::size_t count) {
  for (Rows& rows : rows_) {
    if (count == rows.count && pitch == rows.pitch && join(rows.first, first)) return;
  }
  set_rows(std::exchange(rows_[rows_made_++ % rows_.size()], {first, pitch, count}));
}

std::optional<core::ByteRange> Marks::take_range() {
  flush_rows();
  if (!touched_.empty()) return std::nullopt;
  return std::exchange(range_, {});
}

core::ByteSet Marks::take() {
  flush_rows();
  set(std::exchange(range_, {}));
  for (core::ByteSet::Page& page : touched_) {
    directory_[page.index] = nullptr;
    if (page.bits && *page.bits == full_page_) page.bits.reset();
  }
  std::ranges::sort(touched_, {}, &core::ByteSet::Page::index);
  return core::ByteSet(std::exchange(touched_, {}));
}

}  // namespace gpumock::engine
