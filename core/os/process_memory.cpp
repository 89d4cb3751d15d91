#include "core/os/process_memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>

#include "core/os/guarded_access.hpp"

namespace gpumock::core {

namespace {

constexpr std::size_t least_page_bytes = 4096;

}  // namespace

MemorySpan MemorySpan::of(std::span<const std::byte> bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(bytes.data());
  return {begin, begin + bytes.size()};
}

MemorySpan guessed_block(std::uintptr_t address, MemorySpan heap) {
  constexpr std::size_t guessed_bytes = 4096;
  const std::uintptr_t begin = address - address % sizeof address;
  return {begin, std::min(begin + guessed_bytes, heap.end)};
}

WritableMemory::WritableMemory() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    char* rest = nullptr;
    const std::uintptr_t begin = std::strtoull(line.c_str(), &rest, 16);
    const std::uintptr_t end = std::strtoull(rest + 1, &rest, 16);
    if (rest[1] != 'r' || rest[2] != 'w') continue;
    pages_.push_back({begin / least_page_bytes, end / least_page_bytes});
    // After a fork it takes several lines.
    if (line.ends_with("[heap]")) main_heap_ = {main_heap_.begin ? main_heap_.begin : begin, end};
  }
}

MemorySpan WritableMemory::mapping_at(std::uintptr_t address) const {
  const std::uintptr_t page = address / least_page_bytes;
  const auto found = std::ranges::upper_bound(pages_, page, {}, &MemorySpan::end);
  if (found == pages_.end() || !found->contains(page)) return {};
  return {found->begin * least_page_bytes, found->end * least_page_bytes};
}

__attribute__((no_sanitize("address", "thread", "undefined"))) std::uintptr_t unchecked_word_at(
    std::uintptr_t address) {
  return *reinterpret_cast<const volatile std::uintptr_t*>(address);
}

bool read_words(std::uintptr_t address, std::span<std::uintptr_t> words) {
  return run_guarded([&] {
    for (std::size_t index = 0; index < words.size(); ++index) {
      words[index] = unchecked_word_at(address + index * sizeof(std::uintptr_t));
    }
  });
}

}  // namespace gpumock::core
