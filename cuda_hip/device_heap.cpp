#include "cuda_hip/device_heap.hpp"

namespace gpumock::cuda_hip {
namespace {

constexpr std::size_t heap_block_alignment = 16;

std::size_t bytes_taken_by(const Allocation& block) {
  return round_up(std::min(block.size(), SIZE_MAX / 2), heap_block_alignment);
}

}  // namespace

std::uint64_t HeapBlocks::allocate(Memory* block, std::size_t limit) {
  const Ref<Memory> keep = block;
  if (block->size() == 0 || used_ + bytes_taken_by(*block) > limit ||
      !allocate_memory(block, heap_block_alignment).ok())
    return 0;
  block->make_driver_owned();
  used_ += bytes_taken_by(*block);
  return block->start();
}

bool HeapBlocks::release(std::uint64_t address) {
  Allocation* block = find_allocation(reinterpret_cast<const void*>(address));
  if (!block || block->identity().kind != &kind || !block->is_live() || block->start() != address)
    return false;
  used_ -= std::min(used_, bytes_taken_by(*block));
  block->destroy();
  return true;
}

}  // namespace gpumock::cuda_hip
