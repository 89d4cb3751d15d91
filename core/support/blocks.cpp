#include "core/support/blocks.hpp"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define GPUMOCK_HAS_ADDRESS_SANITIZER
#endif
#endif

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

#if defined(__SANITIZE_ADDRESS__) || defined(GPUMOCK_HAS_ADDRESS_SANITIZER)
const bool reuses_blocks = false;
#else
const bool reuses_blocks = true;
#endif

constinit decltype(free_blocks) free_blocks{};

// All sizes share a chunk, so that what is made together lies together.
void* carve_block(std::size_t granules) {
  const std::size_t size = granules * block_granule;
  if (!reuses_blocks) return ::operator new(size);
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

std::vector<std::span<const std::byte>> block_storage() {
  std::vector<std::span<const std::byte>> storage;
  for (const BlockChunk* chunk = newest_chunk; chunk; chunk = chunk->earlier) {
    storage.emplace_back(chunk->bytes);
  }
  return storage;
}

}  // namespace gpumock::core
