// Helpers that split a byte range by page, and work on the bitmap of one page.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "core/order/byte_set.hpp"

namespace gpumock::core {

// Gives the page's index, and the part of the range as offsets into that page.
template <typename Visit>
void for_each_page(ByteRange range, Visit visit) {
  for (std::size_t at = range.begin; at < range.end;) {
    const std::size_t start = at / ByteSet::page_bytes * ByteSet::page_bytes;
    const std::size_t end = std::min(range.end, start + ByteSet::page_bytes);
    visit(start / ByteSet::page_bytes, ByteRange{at - start, end - start});
    at = end;
  }
}

// Gives the index of each word of ByteSet::Bits that the part lies in, and the part's bits there.
// The part must not be empty.
template <typename Visit>
void for_each_word(ByteRange part, Visit visit) {
  const std::size_t last = (part.end - 1) / 64;
  std::uint64_t mask = UINT64_MAX << part.begin % 64;
  for (std::size_t word = part.begin / 64; word < last; ++word)
    visit(word, std::exchange(mask, UINT64_MAX));
  visit(last, mask & UINT64_MAX >> (63 - (part.end - 1) % 64));
}

inline void set_bits(ByteSet::Bits& bits, ByteRange part, bool value) {
  for_each_word(part, [&](std::size_t word, std::uint64_t mask) {
    bits[word] = value ? bits[word] | mask : bits[word] & ~mask;
  });
}

inline bool has_any_bit(const ByteSet::Bits& bits, ByteRange part) {
  std::uint64_t found = 0;
  for_each_word(part, [&](std::size_t word, std::uint64_t mask) { found |= bits[word] & mask; });
  return found != 0;
}

// The first offset in the part whose bit has that value, or else its end.
inline std::size_t find_bit(const ByteSet::Bits& bits, ByteRange part, bool value) {
  for (std::size_t at = part.begin; at < part.end; at = (at | 63) + 1) {
    if (const std::uint64_t rest = (value ? bits[at / 64] : ~bits[at / 64]) >> at % 64; rest != 0)
      return std::min(part.end, at + std::countr_zero(rest));
  }
  return part.end;
}

template <typename Visit>
void for_each_run(const ByteSet::Bits& bits, ByteRange part, Visit visit) {
  while ((part.begin = find_bit(bits, part, true)) < part.end) {
    const std::size_t end = find_bit(bits, part, false);
    visit(ByteRange{std::exchange(part.begin, end), end});
  }
}

}  // namespace gpumock::core
