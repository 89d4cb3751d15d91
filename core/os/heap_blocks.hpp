// The blocks that are in use on the process's heaps, whichever allocator made them.
#pragma once

#include <optional>

#include "core/os/glibc_heap.hpp"
#include "core/os/python_heap.hpp"

namespace gpumock::core {

class HeapBlocks {
 public:
  explicit HeapBlocks(bool has_python);
  HeapBlocks(const HeapBlocks&) = delete;
  HeapBlocks& operator=(const HeapBlocks&) = delete;

  const WritableMemory& memory() const { return memory_; }
  // Empty if none is in use there. Under an allocator that is not known, it is a guess.
  MemorySpan block_at(std::uintptr_t address);

 private:
  WritableMemory memory_;
  std::optional<GlibcHeap> glibc_;
  std::optional<PythonHeap> python_;
};

}  // namespace gpumock::core
