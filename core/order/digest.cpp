#include "core/order/digest.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/os/guarded_access.hpp"
#include "core/os/sanitizers.hpp"
#include "core/os/threads.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t digest_piece_bytes = 4096;
// One thread cannot use all of the memory's bandwidth.
constexpr std::size_t least_bytes_for_a_thread = std::size_t{16} << 20;
constexpr std::size_t most_digest_threads = 4;

std::uint64_t stirred(std::uint64_t digest, std::uint64_t word) {
  constexpr std::uint64_t odd_multiplier = 0x9E3779B97F4A7C15;
  return (std::rotl(digest, 29) ^ word) * odd_multiplier;
}

// The application may be changing these bytes at this moment, which is what is to be found out.
__attribute__((no_sanitize("address", "thread"))) std::uint64_t digest_piece(const std::byte* bytes,
                                                                             std::size_t size) {
  using Word [[gnu::may_alias, gnu::aligned(1)]] = std::uint64_t;
  constexpr std::size_t chains = 8;  // which the processor works on at once
  auto digest = reinterpret_cast<std::uint64_t>(bytes);
  std::size_t at = 0;
  if (size >= 4 * chains * sizeof(Word)) {
    std::uint64_t chain[chains]{};
    for (; at + sizeof chain <= size; at += sizeof chain) {
      __builtin_prefetch(bytes + at + digest_piece_bytes);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < chains; ++i)
        chain[i] = stirred(chain[i], reinterpret_cast<const Word*>(bytes + at)[i]);
    }
    for (const std::uint64_t each : chain) digest = stirred(digest, each);
  }
#pragma GCC unroll 4
  for (; at + sizeof(Word) <= size; at += sizeof(Word))
    digest = stirred(digest, *reinterpret_cast<const Word*>(bytes + at));
  for (; at < size; ++at) digest = stirred(digest, static_cast<std::uint64_t>(bytes[at]));
  // Changes to two pieces must not cancel in the sum.
  return stirred(stirred(digest, 0), 0);
}

// Of one of `shares` equal parts of the work.
std::optional<std::uint64_t> digest_share(const std::byte* first, const Shape& shape,
                                          ByteRange part, std::size_t share, std::size_t shares) {
  std::uint64_t sum = 0;
  const std::size_t width = shape.extent.width;
  const bool was_mapped = run_guarded([&] {
    for (std::size_t row = 0; row < shape.extent.rows(); ++row) {
      const std::size_t start = shape.row_offset(row);
      if (start >= part.end || start + width <= part.begin) continue;
      const std::size_t begin = (std::max(part.begin, start) - start) / digest_piece_bytes;
      const std::size_t count =
          (std::min(part.end - start, width) - 1) / digest_piece_bytes + 1 - begin;
      const std::size_t turn = (share + row) % shares;
      for (std::size_t piece = count * turn / shares; piece < count * (turn + 1) / shares;
           ++piece) {
        const std::size_t column = (begin + piece) * digest_piece_bytes;
        sum += digest_piece(first + start + column, std::min(digest_piece_bytes, width - column));
      }
    }
  });
  return was_mapped ? std::optional(sum) : std::nullopt;
}

[[gnu::noinline]] std::optional<std::uint64_t> digest_in_pieces(const std::byte* first,
                                                                const Shape& shape,
                                                                ByteRange part) {
  const std::size_t wanted =
      std::min(shape.extent.bytes(), part.end - part.begin) / least_bytes_for_a_thread;
  // ThreadSanitizer kills a forked child that starts a thread.
  const std::size_t shares = wanted < 2 || has_thread_sanitizer()
                                 ? 1
                                 : std::min({wanted, most_digest_threads, usable_processors()});
  std::array<std::optional<std::uint64_t>, most_digest_threads> sums;
  const auto take_share = [&](std::size_t share) {
    sums[share] = digest_share(first, shape, part, share, shares);
  };
  if (shares == 1 || !run_side_by_side(shares, take_share))
    return digest_share(first, shape, part, 0, 1);
  std::uint64_t total = 0;
  for (const auto& sum : std::span(sums).first(shares)) {
    if (!sum) return std::nullopt;
    total += *sum;
  }
  return total;
}

}  // namespace

std::optional<std::uint64_t> digest_of(const std::byte* first, const Shape& shape, ByteRange part) {
  const Extent& extent = shape.extent;
  if (!extent.is_one_row() || extent.width > digest_piece_bytes)
    return digest_in_pieces(first, shape, part);
  std::uint64_t digest = 0;
  const bool was_mapped = run_guarded([&] { digest = digest_piece(first, extent.width); });
  return was_mapped ? std::optional(digest) : std::nullopt;
}

std::vector<std::byte> bytes_now(const std::byte* first, std::size_t size) {
  std::vector<std::byte> bytes(size);
  copy_unchecked(bytes.data(), first, size);
  return bytes;
}

std::vector<ByteRange> changed_elements(std::span<const std::byte> before, const std::byte* now,
                                        std::size_t element_size) {
  const std::vector<std::byte> after = bytes_now(now, before.size());
  std::vector<ByteRange> runs;
  for (std::size_t at = 0; at + element_size <= before.size(); at += element_size) {
    if (std::memcmp(&before[at], &after[at], element_size) == 0) continue;
    if (runs.empty() || runs.back().end != at) runs.push_back({at, at});
    runs.back().end += element_size;
  }
  return runs;
}

const void* find_poison(const std::byte* first, const Shape& shape) {
  if (!has_address_sanitizer()) return nullptr;
  if (const void* byte = first_poisoned_byte(first, shape.extent.width)) return byte;
  return first_poisoned_byte(first + shape.row_offset(shape.extent.rows() - 1), shape.extent.width);
}

}  // namespace gpumock::core
