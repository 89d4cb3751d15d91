#include "engine/run/marks.hpp"

#include <algorithm>
#include <utility>

#include "core/order/page_bits.hpp"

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

void Marks::set_in_page(std::size_t index, core::ByteRange part) {
  std::uint64_t*& words = directory_[index];
  if (!words) {
    const bool is_full = part.end - part.begin == page_bytes;
    touched_.push_back({index, is_full ? nullptr : std::make_unique<core::ByteSet::Bits>()});
    words = is_full ? full_page_.data() : touched_.back().bits->data();
  }
  if (words == full_page_.data()) return;
  core::for_each_word(part, [&](std::size_t word, std::uint64_t mask) { words[word] |= mask; });
}

void Marks::set(core::ByteRange range) {
  core::for_each_page(range,
                      [&](std::size_t index, core::ByteRange part) { set_in_page(index, part); });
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
