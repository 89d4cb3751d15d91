// Reading memory that is not ours, while other threads may change or unmap it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace gpumock::core {

struct MemorySpan {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  static MemorySpan of(std::span<const std::byte> bytes);
  std::size_t size() const { return end - begin; }
  bool contains(std::uintptr_t address) const { return address - begin < size(); }
};

// For an address in a heap whose blocks cannot be told apart.
MemorySpan guessed_block(std::uintptr_t address, MemorySpan heap);

// The readable and writable mappings of the process, as they were when it was made.
class WritableMemory {
 public:
  WritableMemory();

  // Empty if there is none.
  MemorySpan mapping_at(std::uintptr_t address) const;
  std::vector<MemorySpan> mappings() const;
  // What brk() has added.
  MemorySpan main_heap() const { return main_heap_; }

 private:
  std::vector<MemorySpan> pages_;  // by number, since a search might take addresses for pointers
  MemorySpan main_heap_;
};

// For each page of private, anonymous memory: whether it has ever been read or written. Empty if
// the system does not say.
std::vector<bool> find_touched_pages(MemorySpan pages);

// No sanitizer objects to these. The first must be called inside run_guarded().
std::uintptr_t unchecked_word_at(std::uintptr_t address);
// Returns false if some cannot be read.
bool read_words(std::uintptr_t address, std::span<std::uintptr_t> words);

}  // namespace gpumock::core
