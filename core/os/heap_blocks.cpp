#include "core/os/heap_blocks.hpp"

#include <malloc.h>

#include <memory>

#include "core/os/sanitizers.hpp"

namespace gpumock::core {

HeapBlocks::HeapBlocks(bool has_python) {
  if (has_python) python_.emplace(memory_);
  if (has_sanitizers_heap()) return;
  // Small chunks that are free look used, until glibc merges them with their neighbours.
  malloc_trim(0);
  const auto sample = std::make_unique<char>();
  memory_ = WritableMemory();  // which those two calls may have changed
  if (!glibc_.emplace(memory_).block_at(reinterpret_cast<std::uintptr_t>(sample.get()))) {
    glibc_.reset();
  }
}

MemorySpan HeapBlocks::block_at(std::uintptr_t address) {
  const MemorySpan mapping = memory_.mapping_at(address);
  if (mapping.size() == 0) return {};
  if (const auto block = glibc_ ? glibc_->block_at(address) : std::nullopt) return *block;
  if (const auto block = python_ ? python_->block_at(address) : std::nullopt) return *block;
  if (glibc_) return {};
  if (has_sanitizers_heap()) {
    return MemorySpan::of(sanitizers_block_at(reinterpret_cast<const void*>(address)));
  }
  return guessed_block(address, mapping);
}

}  // namespace gpumock::core
