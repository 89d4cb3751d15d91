#include "core/support/blocks.hpp"

#include <span>

namespace gpumock::core {
namespace {

// Linked, so that a leak checker finds them all.
struct BlockChunk {
  const BlockChunk* earlier;
  alignas(block_granule) std::array<std::byte, (std::size_t{64} << 10) - 2 * block_granule> bytes;
};

BlockChunk* newest_chunk = nullptr;
constinit std::span<std::byte> uncarved_bytes;

}  // namespace

constinit decltype(free_blocks) free_blocks{};

// All sizes share a chunk, so that what is made together lies together.
void* carve_block(std::size_t granules) {
  const std::size_t size = granules * block_granule;
  if (uncarved_bytes.size() < size) {
    auto* chunk = new BlockChunk;
    chunk->earlier = newest_chunk;
    newest_chunk = chunk;
    uncarved_bytes = chunk->bytes;
  }
  void* block = uncarved_bytes.data();
  uncarved_bytes = uncarved_bytes.subspan(size);
  return block;
}

}  // namespace gpumock::core
