#include "core/sim/undefined_bytes.hpp"

#include <algorithm>
#include <bit>

#include "core/order/page_bits.hpp"

namespace gpumock::core {
namespace {

// A run of copied unwritten bytes is taken for padding if it is shorter than the first of these,
// and never if it is as long as the second. In between, it is padding if another run has the same
// length, as in an array of structs.
constexpr std::size_t shortest_lone_result = 16;
constexpr std::size_t shortest_repeated_result = 128;

bool is_large_garbage(std::byte difference) {
  return (difference & std::byte{0xf1}) == std::byte{0x51};
}

}  // namespace

UndefinedBytes::UndefinedBytes(std::size_t size, bool are_unwritten)
    : size_(size),
      has_undefined_((size + page_bytes - 1) / page_bytes, are_unwritten),
      undefined_pages_(are_unwritten ? has_undefined_.size() : 0) {}

void UndefinedBytes::set_whole_page(std::size_t index, bool is_unwritten) {
  if (has_undefined_[index] == is_unwritten) return;
  has_undefined_[index] = is_unwritten;
  is_unwritten ? ++undefined_pages_ : --undefined_pages_;
}

UndefinedBytes::MixedPage& UndefinedBytes::mixed_page(std::size_t index) {
  const auto [entry, is_new] = mixed_.try_emplace(index);
  if (is_new && has_undefined_[index])
    set_bits(entry->second.undefined, {0, std::min(page_bytes, size_ - index * page_bytes)}, true);
  set_whole_page(index, true);
  return entry->second;
}

void UndefinedBytes::drop_if_defined(std::size_t index, const MixedPage& page) {
  if (page.undefined != ByteSet::Bits{}) return;
  mixed_.erase(index);
  set_whole_page(index, false);
}

void UndefinedBytes::set(ByteRange range, bool is_unwritten) {
  range.end = std::min(range.end, size_);
  for_each_page(range, [&](std::size_t index, ByteRange part) {
    if (!is_unwritten && !has_undefined_[index]) return;
    if (part.begin == 0 && part.end == std::min(page_bytes, size_ - index * page_bytes)) {
      mixed_.erase(index);
      return set_whole_page(index, is_unwritten);
    }
    MixedPage& page = mixed_page(index);
    set_bits(page.undefined, part, is_unwritten);
    if (page.derived)
      std::fill_n(&page.derived->differences[part.begin], part.end - part.begin, std::byte{});
    drop_if_defined(index, page);
  });
}

void UndefinedBytes::Derived::set_origin(ByteRange part, const Origin& origin) {
  std::size_t number = std::ranges::find(origins, origin) - origins.begin();
  // Each launch of a loop may have its own, and most of the earlier ones are then overwritten.
  if (number > UINT8_MAX) origins[number = UINT8_MAX] = origin;
  if (number == origins.size()) origins.push_back(origin);
  std::fill_n(&origin_numbers[part.begin], part.end - part.begin, number);
}

void UndefinedBytes::blame(ByteRange range, const Origin& origin) {
  for_each_page(range, [&](std::size_t index, ByteRange part) {
    if (const auto page = mixed_.find(index); page != mixed_.end() && page->second.derived)
      page->second.derived->set_origin(part, origin);
  });
}

void UndefinedBytes::derive(std::size_t offset, std::span<const std::byte> differences,
                            const Origin& origin) {
  for_each_page({offset, offset + differences.size()}, [&](std::size_t index, ByteRange part) {
    MixedPage& page = mixed_page(index);
    if (!page.derived) page.derived = std::make_unique<Derived>();
    page.derived->set_origin(part, origin);
    for (std::size_t at = part.begin; at < part.end; ++at) {
      const std::byte difference = differences[index * page_bytes + at - offset];
      page.derived->differences[at] = difference;
      set_bits(page.undefined, {at, at + 1}, difference != std::byte{});
    }
    drop_if_defined(index, page);
  });
}

template <typename Visit>
void UndefinedBytes::for_each_derived(ByteRange range, Visit visit) const {
  for (auto entry = mixed_.lower_bound(range.begin / page_bytes);
       entry != mixed_.end() && entry->first * page_bytes < range.end; ++entry) {
    const Derived* derived = entry->second.derived.get();
    const std::size_t start = entry->first * page_bytes;
    for (std::size_t at = std::max(start, range.begin);
         derived && at < std::min(start + page_bytes, range.end); ++at) {
      if (const std::byte difference = derived->differences[at - start]; difference != std::byte{})
        visit(at, difference, derived->origins[derived->origin_numbers[at - start]]);
    }
  }
}

void UndefinedBytes::copy(ByteRange range, const UndefinedBytes& source, std::size_t from) {
  struct DerivedRun {
    std::size_t offset;
    Origin origin;
    std::vector<std::byte> differences;
  };
  const ByteRange taken{from, from + (range.end - range.begin)};
  const std::size_t shift = range.begin - from;
  std::vector<ByteRange> unwritten;
  for_each_page(taken, [&](std::size_t index, ByteRange part) {
    ByteSet::Bits bits;
    if (!source.find_in_page(index, bits)) return;
    for_each_run(bits, part, [&](ByteRange run) {
      const std::size_t start = index * page_bytes + shift;
      if (unwritten.empty() || unwritten.back().end != start + run.begin)
        unwritten.push_back({start + run.begin});
      unwritten.back().end = start + run.end;
    });
  });
  std::vector<DerivedRun> derived;
  source.for_each_derived(taken, [&](std::size_t at, std::byte difference, const Origin& origin) {
    if (derived.empty() || derived.back().origin != origin ||
        derived.back().offset + derived.back().differences.size() != at + shift)
      derived.push_back({at + shift, origin});
    derived.back().differences.push_back(difference);
  });
  define(range);
  for (const ByteRange& run : unwritten) unwrite(run);
  for (const DerivedRun& run : derived) derive(run.offset, run.differences, run.origin);
}

bool UndefinedBytes::find_in_page(std::size_t index, ByteSet::Bits& bits) const {
  if (index >= has_undefined_.size() || !has_undefined_[index]) return false;
  if (const auto mixed = mixed_.find(index); mixed != mixed_.end()) {
    bits = mixed->second.undefined;
  } else {
    bits.fill(UINT64_MAX);
  }
  return true;
}

void UndefinedBytes::disturb_page(std::size_t index, std::byte* copy, Garbage kind) const {
  ByteSet::Bits bits;
  if (!find_in_page(index, bits)) return;
  const auto mixed = mixed_.find(index);
  const Derived* derived = mixed == mixed_.end() ? nullptr : mixed->second.derived.get();
  const std::size_t start = index * page_bytes;
  for_each_run(bits, {0, std::min(page_bytes, size_ - start)}, [&](ByteRange run) {
    for (std::size_t at = run.begin; at < run.end; ++at) {
      const bool is_derived = derived && derived->differences[at] != std::byte{};
      copy[at] ^= is_derived ? derived->differences[at] : garbage_at(start + at, kind);
    }
  });
}

UndefinedBytes::Origin UndefinedBytes::origin_of(std::size_t offset) const {
  Origin found;
  for_each_derived({offset, offset + 1}, [&](std::size_t /*at*/, std::byte /*difference*/,
                                             const Origin& origin) { found = origin; });
  return found;
}

std::optional<std::size_t> UndefinedBytes::first_result_in(ByteRange range,
                                                           const std::byte* values) const {
  std::optional<std::size_t> computed;
  std::vector<ByteRange> copied;
  for_each_derived(range, [&](std::size_t at, std::byte difference, const Origin& origin) {
    if (computed) return;
    if (!is_large_garbage(difference) || (origin->were_zeros && values[at] != std::byte{}))
      computed = at;
    if (copied.empty() || copied.back().end != at) copied.push_back({at});
    copied.back().end = at + 1;
  });
  if (computed) return copied.back().begin;
  std::array<std::size_t, shortest_repeated_result> counts{};  // by length
  for (const auto& [begin, end] : copied) {
    if (end - begin >= counts.size() || end - begin == range.end - range.begin) return begin;
    ++counts[end - begin];
  }
  for (const auto& [begin, end] : copied) {
    if (end - begin >= shortest_lone_result && counts[end - begin] == 1) return begin;
  }
  return std::nullopt;
}

}  // namespace gpumock::core
