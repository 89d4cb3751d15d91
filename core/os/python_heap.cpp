#include "core/os/python_heap.hpp"

#include <array>
#include <bit>

namespace gpumock::core {
namespace {

// As in CPython 3.10 to 3.14.
constexpr std::size_t python_pool_bytes = std::size_t{16} << 10;
constexpr std::size_t python_block_granule = 16;
constexpr std::size_t python_size_classes = 32;

struct PythonPoolHeader {
  std::uint32_t used_blocks;
  std::uintptr_t first_free_block;
  std::uintptr_t next_pool;
  std::uintptr_t previous_pool;
  std::uint32_t arena;
  std::uint32_t size_class;
  std::uint32_t first_untouched_offset;
  std::uint32_t last_block_offset;
};

}  // namespace

PythonHeap::Pool PythonHeap::read_pool(std::uintptr_t start) const {
  std::array<std::uintptr_t, sizeof(PythonPoolHeader) / sizeof(std::uintptr_t)> words{};
  if (!memory_.mapping_at(start).contains(start) || !read_words(start, words)) return {};
  const auto header = std::bit_cast<PythonPoolHeader>(words);
  const std::size_t block_bytes = (header.size_class + std::size_t{1}) * python_block_granule;
  if (header.size_class >= python_size_classes ||
      header.last_block_offset != python_pool_bytes - block_bytes ||
      header.first_untouched_offset < sizeof header ||
      header.first_untouched_offset > python_pool_bytes) {
    return {};
  }
  Pool pool{block_bytes};
  pool.is_used.assign((header.first_untouched_offset - sizeof header) / block_bytes, true);
  for (std::uintptr_t block = header.first_free_block;;) {
    const std::size_t index = (block - start - sizeof header) / block_bytes;
    if (index >= pool.is_used.size() || !pool.is_used[index]) break;
    pool.is_used[index] = false;
    if (!read_words(block, {&block, 1})) break;
  }
  return pool;
}

std::optional<MemorySpan> PythonHeap::block_at(std::uintptr_t address) {
  const std::uintptr_t start = address - address % python_pool_bytes;
  const auto [entry, is_new] = pools_.try_emplace(start);
  Pool& pool = entry->second;
  if (is_new) pool = read_pool(start);
  if (pool.block_bytes == 0) return std::nullopt;
  const std::uintptr_t first = start + sizeof(PythonPoolHeader);
  const std::size_t index = (address - first) / pool.block_bytes;
  if (index >= pool.is_used.size() || !pool.is_used[index]) return MemorySpan{};
  return MemorySpan{first + index * pool.block_bytes, first + (index + 1) * pool.block_bytes};
}

}  // namespace gpumock::core
