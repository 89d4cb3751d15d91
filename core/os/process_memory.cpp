#include "core/os/process_memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>

#include "core/os/address_space.hpp"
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

std::vector<MemorySpan> WritableMemory::mappings() const {
  std::vector<MemorySpan> all = pages_;
  for (MemorySpan& each : all) each = {each.begin * least_page_bytes, each.end * least_page_bytes};
  return all;
}

std::vector<bool> find_touched_pages(MemorySpan pages) {
  constexpr std::uint64_t present_or_swapped = std::uint64_t{3} << 62;
  std::vector<std::uint64_t> entries(pages.size() / page_size());
  std::ifstream map;
  map.rdbuf()->pubsetbuf(nullptr, 0);
  map.open("/proc/self/pagemap", std::ios::binary);
  map.seekg(static_cast<std::streamoff>(pages.begin / page_size() * sizeof entries[0]));
  if (!map.read(reinterpret_cast<char*>(entries.data()),
                static_cast<std::streamsize>(std::span(entries).size_bytes())))
    return {};
  std::vector<bool> touched;
  touched.reserve(entries.size());
  for (const std::uint64_t entry : entries) touched.push_back((entry & present_or_swapped) != 0);
  return touched;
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
