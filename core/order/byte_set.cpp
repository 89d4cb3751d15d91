#include "core/order/byte_set.hpp"

#include <algorithm>
#include <bit>

namespace gpumock::core {
namespace {

constexpr std::size_t words_in_page = std::tuple_size_v<ByteSet::Bits>;

std::uint64_t word_of(const ByteSet::Page& page, std::size_t word) {
  return page.bits ? (*page.bits)[word] : UINT64_MAX;
}

void add_to_page(ByteSet::Page& page, const ByteSet::Page& other) {
  if (!other.bits) page.bits.reset();
  if (!page.bits) return;
  for (std::size_t word = 0; word < words_in_page; ++word)
    (*page.bits)[word] |= (*other.bits)[word];
}

// Returns whether any byte is left.
bool remove_from_page(ByteSet::Page& page, const ByteSet::Page& other) {
  if (!other.bits) return false;
  if (!page.bits) (page.bits = std::make_unique<ByteSet::Bits>())->fill(UINT64_MAX);
  std::uint64_t left = 0;
  for (std::size_t word = 0; word < words_in_page; ++word)
    left |= (*page.bits)[word] &= ~(*other.bits)[word];
  return left != 0;
}

}  // namespace

ByteRange ByteSet::span() const {
  return {pages_.front().index * page_bytes, (pages_.back().index + 1) * page_bytes};
}

std::vector<ByteSet::Page>::const_iterator ByteSet::first_page_from(std::size_t index) const {
  return std::ranges::lower_bound(pages_, index, {}, &Page::index);
}

std::uintptr_t ByteSet::find(ByteRange range, bool is_member) const {
  std::uintptr_t at = range.begin;
  for (auto page = first_page_from(at / page_bytes); at < range.end; ++page) {
    if (page == pages_.end() || page->index != at / page_bytes) {
      if (!is_member) return at;
      if (page == pages_.end()) break;
      at = page->index * page_bytes;
    }
    const std::uintptr_t page_end = (page->index + 1) * page_bytes;
    if (!page->bits && !is_member) at = page_end;
    for (; at < page_end; at = (at | 63) + 1) {
      const std::uint64_t word = word_of(*page, at % page_bytes / 64);
      const std::uint64_t wanted = (is_member ? word : ~word) >> at % 64;
      if (wanted != 0) return std::min(range.end, at + std::countr_zero(wanted));
    }
  }
  return range.end;
}

std::optional<ByteRange> ByteSet::first_run_in(ByteRange range) const {
  const std::uintptr_t begin = find(range, true);
  if (begin >= range.end) return std::nullopt;
  return ByteRange{begin, find({begin, range.end}, false)};
}

std::optional<ByteRange> ByteSet::first_run_shared_with(const ByteSet& other) const {
  if (other.pages_.size() < pages_.size()) return other.first_run_shared_with(*this);
  for (const Page& page : pages_) {
    const auto twin = other.first_page_from(page.index);
    if (twin == other.pages_.end() || twin->index != page.index) continue;
    for (std::size_t word = 0; word < words_in_page; ++word) {
      const std::uint64_t shared = word_of(page, word) & word_of(*twin, word);
      if (shared == 0) continue;
      const std::uintptr_t begin = page.index * page_bytes + word * 64 + std::countr_zero(shared);
      return ByteRange{begin, other.find({begin, find({begin, UINTPTR_MAX}, false)}, false)};
    }
  }
  return std::nullopt;
}

void ByteSet::add(ByteSet other) {
  if (empty()) return pages_.swap(other.pages_);
  const auto old_pages = std::ssize(pages_);
  auto at =
      other.empty() ? old_pages : first_page_from(other.pages_.front().index) - pages_.begin();
  const auto unchanged_pages = at;
  for (Page& page : other.pages_) {
    while (at < old_pages && pages_[at].index < page.index) ++at;
    if (at < old_pages && pages_[at].index == page.index) {
      add_to_page(pages_[at], page);
    } else {
      pages_.push_back(std::move(page));
    }
  }
  std::ranges::inplace_merge(pages_.begin() + unchanged_pages, pages_.begin() + old_pages,
                             pages_.end(), {}, &Page::index);
}

void ByteSet::remove(const ByteSet& other) {
  constexpr std::size_t emptied = SIZE_MAX;
  auto twin = other.pages_.begin();
  for (Page& page : pages_) {
    while (twin != other.pages_.end() && twin->index < page.index) ++twin;
    if (twin == other.pages_.end()) break;
    if (twin->index == page.index && !remove_from_page(page, *twin)) page.index = emptied;
  }
  std::erase_if(pages_, [](const Page& page) { return page.index == emptied; });
}

}  // namespace gpumock::core
