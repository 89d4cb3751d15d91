// Small blocks of memory for what every call makes and drops. The machine's lock guards them, so
// they cost a tenth of malloc's and have no header. They are reused, and never given back.
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <span>
#include <vector>

namespace gpumock::core {

inline constexpr std::size_t block_granule = __STDCPP_DEFAULT_NEW_ALIGNMENT__;
inline constexpr std::size_t largest_block = 1024;
// False if core is built with AddressSanitizer, which can watch only what it has allocated. Code
// that is built without it must agree.
extern const bool reuses_blocks;

struct FreeBlock {
  FreeBlock* next;
};
// By their number of granules.
extern constinit std::array<FreeBlock*, largest_block / block_granule + 1> free_blocks;

void* carve_block(std::size_t granules);
// The memory that blocks are carved from.
std::vector<std::span<const std::byte>> block_storage();

[[gnu::always_inline]] inline void* take_block(std::size_t size) {
  if (size == 0 || size > largest_block) return ::operator new(size);
  const std::size_t granules = (size + block_granule - 1) / block_granule;
  FreeBlock* block = free_blocks[granules];
  if (!block) return carve_block(granules);
  free_blocks[granules] = block->next;
  return block;
}

[[gnu::always_inline]] inline void return_block(void* block, std::size_t size) {
  if (size == 0 || size > largest_block || !reuses_blocks) return ::operator delete(block);
  FreeBlock*& first = free_blocks[(size + block_granule - 1) / block_granule];
  first = ::new (block) FreeBlock{first};
}

// A base for classes that `new` should put in a block.
struct InBlock {
  // NOLINTNEXTLINE(misc-new-delete-overloads): an unsized delete would hide the sized one.
  [[gnu::always_inline]] static void* operator new(std::size_t size) { return take_block(size); }
  [[gnu::always_inline]] static void operator delete(void* block, std::size_t size) {
    return_block(block, size);
  }
};

template <typename T>
struct BlockAllocator {
  using value_type = T;

  BlockAllocator() = default;
  template <typename Other>
  BlockAllocator(const BlockAllocator<Other>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer.
  T* allocate(std::size_t count) { return static_cast<T*>(take_block(count * sizeof(T))); }
  void deallocate(T* items, std::size_t count) { return_block(items, count * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)
  bool operator==(const BlockAllocator&) const = default;
};

template <typename T>
using BlockVector = std::vector<T, BlockAllocator<T>>;

}  // namespace gpumock::core
