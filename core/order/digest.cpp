#include "core/order/digest.hpp"

#include <algorithm>
#include <bit>

#include "core/os/guarded_access.hpp"
#include "core/os/sanitizers.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t largest_whole_digest = std::size_t{4} << 20;
constexpr std::size_t digest_samples = 1024;
constexpr std::size_t digest_sample_bytes = 256;

// The application may be changing these bytes at this moment, which is what is to be found out.
__attribute__((no_sanitize("address", "thread"))) std::uint64_t mix_bytes(std::uint64_t digest,
                                                                          const std::byte* bytes,
                                                                          std::size_t size) {
  using Word [[gnu::may_alias, gnu::aligned(1)]] = std::uint64_t;
  constexpr std::uint64_t odd_multiplier = 0x9E3779B97F4A7C15;
  std::size_t at = 0;
#pragma GCC unroll 4
  for (; at + sizeof(Word) <= size; at += sizeof(Word)) {
    digest = (std::rotl(digest, 29) ^ *reinterpret_cast<const Word*>(bytes + at)) * odd_multiplier;
  }
  for (; at < size; ++at) {
    digest = (std::rotl(digest, 29) ^ static_cast<std::uint64_t>(bytes[at])) * odd_multiplier;
  }
  return digest;
}

[[gnu::noinline]] std::optional<std::uint64_t> digest_in_pieces(const std::byte* first,
                                                                const Shape& shape) {
  const Extent& extent = shape.extent;
  std::uint64_t digest = 0;
  // Counts the bytes of the region alone, without the gaps between its rows.
  const auto mix = [&](std::size_t begin, std::size_t end) {
    while (begin < end) {
      const std::size_t column = begin % extent.width;
      const std::size_t size = std::min(end - begin, extent.width - column);
      const std::byte* row = first + shape.row_offset(begin / extent.width);
      digest = mix_bytes(digest, row + column, size);
      begin += size;
    }
  };
  const std::size_t total = extent.bytes();
  const bool was_mapped = run_guarded([&] {
    if (total <= largest_whole_digest) return mix(0, total);
    const std::size_t stride = total / digest_samples;
    for (std::size_t sample = 0; sample < digest_samples; ++sample) {
      mix(sample * stride, sample * stride + digest_sample_bytes);
    }
    mix(total - digest_sample_bytes, total);
  });
  return was_mapped ? std::optional(digest) : std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> digest_of(const std::byte* first, const Shape& shape) {
  const Extent& extent = shape.extent;
  if (!extent.is_one_row() || extent.width > largest_whole_digest) {
    return digest_in_pieces(first, shape);
  }
  std::uint64_t digest = 0;
  const bool was_mapped = run_guarded([&] { digest = mix_bytes(0, first, extent.width); });
  return was_mapped ? std::optional(digest) : std::nullopt;
}

const void* find_poison(const std::byte* first, const Shape& shape) {
  if (!has_address_sanitizer()) return nullptr;
  if (const void* byte = first_poisoned_byte(first, shape.extent.width)) return byte;
  return first_poisoned_byte(first + shape.row_offset(shape.extent.rows() - 1), shape.extent.width);
}

}  // namespace gpumock::core
