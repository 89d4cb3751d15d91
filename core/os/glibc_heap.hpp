// Finds the blocks of glibc's malloc by their headers, since it has no call for that.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/os/process_memory.hpp"

namespace gpumock::core {

class GlibcHeap {
 public:
  explicit GlibcHeap(const WritableMemory& memory);

  // Empty if the block there is free, or the address is a header's. Nothing if it is in no heap.
  std::optional<MemorySpan> block_at(std::uintptr_t address);

 private:
  struct Chunk {
    std::uint32_t granule : 31;  // where it starts in its heap
    bool is_used : 1;
  };
  struct Heap {
    MemorySpan extent;
    std::vector<Chunk> chunks;  // none if their sizes did not add up
  };

  bool list_chunks(Heap& heap, std::uintptr_t first) const;
  const Heap* heap_at(std::uintptr_t address);
  std::optional<MemorySpan> mapped_block_at(std::uintptr_t address) const;

  const WritableMemory& memory_;
  std::map<std::uintptr_t, Heap> heaps_;  // by their start
  std::uintptr_t cached_mark_ = 0;        // the second word of each block in a thread's cache
};

}  // namespace gpumock::core
