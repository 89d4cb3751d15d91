#include "core/os/glibc_heap.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/os/guarded_access.hpp"

namespace gpumock::core {
namespace {

// A chunk is the size of the one before it, its own size with flags, and then the block.
constexpr std::size_t chunk_granule = 16;
constexpr std::size_t chunk_header_bytes = 16;
constexpr std::size_t least_chunk_bytes = 32;
constexpr std::size_t chunk_to_size = 8;
constexpr std::uintptr_t previous_is_used_flag = 1;
constexpr std::uintptr_t is_mapped_flag = 2;
constexpr std::uintptr_t chunk_flags = 7;

// Other threads' heaps are aligned to this, and start with their arena, an earlier heap and a size.
constexpr std::size_t thread_heap_alignment = std::size_t{64} << 20;
constexpr std::size_t thread_heap_to_size = 16;
// What comes before a heap's first chunk differs between releases.
constexpr std::size_t longest_heap_header = 4096;

MemorySpan thread_heap_from(std::uintptr_t start, const WritableMemory& memory) {
  std::array<std::uintptr_t, 3> header{};
  if (!memory.mapping_at(start).contains(start) || !read_words(start, header)) return {};
  const auto [arena, earlier, size] = header;
  const bool is_heap = arena != 0 && arena % thread_heap_alignment < longest_heap_header &&
                       earlier % thread_heap_alignment == 0 && size > longest_heap_header &&
                       size <= thread_heap_alignment;
  return is_heap ? MemorySpan{start, start + size} : MemorySpan{};
}

}  // namespace

GlibcHeap::GlibcHeap(const WritableMemory& memory) : memory_(memory) {
  // Taking a block from this thread's cache leaves room for it there.
  void* volatile block = std::calloc(2, sizeof(std::uintptr_t));
  void* volatile room = std::malloc(2 * sizeof(std::uintptr_t));
  const auto second_word = reinterpret_cast<std::uintptr_t>(block) + sizeof(std::uintptr_t);
  std::free(block);
  read_words(second_word, {&cached_mark_, 1});
  std::free(room);
}

// It allocates nothing, which would move the chunks. Returns whether their sizes lead from `first`
// to the heap's present end, or to the two headers that close it.
bool GlibcHeap::list_chunks(Heap& heap, std::uintptr_t first) const {
  heap.chunks.clear();
  const std::uintptr_t start = heap.extent.begin;
  bool adds_up = true;
  const bool is_readable = run_guarded([&] {
    const std::uintptr_t end = start == memory_.main_heap().begin
                                   ? reinterpret_cast<std::uintptr_t>(sbrk(0))
                                   : start + unchecked_word_at(start + thread_heap_to_size);
    for (std::uintptr_t at = first;
         adds_up && at + least_chunk_bytes <= std::min(end, heap.extent.end);) {
      const std::size_t size = unchecked_word_at(at + chunk_to_size) & ~chunk_flags;
      const bool is_last = size <= end - at && end - at - size < chunk_header_bytes;
      adds_up = size % chunk_granule == 0 && size <= end - at &&
                (size >= least_chunk_bytes || end - at == least_chunk_bytes);
      const bool is_used =
          adds_up && !is_last &&
          (unchecked_word_at(at + size + chunk_to_size) & previous_is_used_flag) != 0 &&
          (cached_mark_ == 0 ||
           unchecked_word_at(at + chunk_header_bytes + sizeof at) != cached_mark_);
      heap.chunks.push_back({static_cast<std::uint32_t>((at - start) / chunk_granule), is_used});
      at += std::max(size, least_chunk_bytes);
    }
  });
  return is_readable && adds_up;
}

const GlibcHeap::Heap* GlibcHeap::heap_at(std::uintptr_t address) {
  const bool is_main = memory_.main_heap().contains(address);
  const std::uintptr_t start =
      is_main ? memory_.main_heap().begin : address - address % thread_heap_alignment;
  const auto [entry, is_new] = heaps_.try_emplace(start);
  Heap& heap = entry->second;
  if (is_new) heap.extent = is_main ? memory_.main_heap() : thread_heap_from(start, memory_);
  if (is_new && heap.extent.size() != 0) {
    heap.chunks.reserve(heap.extent.size() / least_chunk_bytes);
    std::size_t skipped = 0;
    while (skipped < longest_heap_header && !list_chunks(heap, start + skipped)) {
      skipped += chunk_granule;
    }
    if (skipped == longest_heap_header) heap.chunks.clear();
  }
  return heap.extent.contains(address) ? &heap : nullptr;
}

// A large block has pages of its own. An aligned one starts some way into them.
std::optional<MemorySpan> GlibcHeap::mapped_block_at(std::uintptr_t address) const {
  const MemorySpan mapping = memory_.mapping_at(address);
  for (const std::uintptr_t chunk :
       {address - address % chunk_granule - chunk_header_bytes, address - address % page_size()}) {
    std::array<std::uintptr_t, 2> header{};
    if (!mapping.contains(chunk) || !read_words(chunk, header)) continue;
    const std::size_t size = header[1] & ~chunk_flags;
    if ((header[1] & chunk_flags) == is_mapped_flag && size >= page_size() &&
        size <= mapping.end - chunk && (chunk - header[0]) % page_size() == 0 &&
        (chunk + size) % page_size() == 0) {
      return MemorySpan{chunk + chunk_header_bytes, chunk + size};
    }
  }
  return std::nullopt;
}

std::optional<MemorySpan> GlibcHeap::block_at(std::uintptr_t address) {
  const Heap* heap = heap_at(address);
  if (!heap) return mapped_block_at(address);
  if (heap->chunks.empty()) return guessed_block(address, heap->extent);
  const std::uintptr_t start = heap->extent.begin;
  const auto next =
      std::ranges::upper_bound(heap->chunks, (address - start) / chunk_granule, {},
                               [](Chunk chunk) -> std::size_t { return chunk.granule; });
  if (next == heap->chunks.begin() || !(next - 1)->is_used) return MemorySpan{};
  // A block may also use the first word of the next chunk.
  const MemorySpan block{start + (next - 1)->granule * chunk_granule + chunk_header_bytes,
                         next == heap->chunks.end()
                             ? heap->extent.end
                             : start + next->granule * chunk_granule + chunk_to_size};
  // Free chunks point to each other's headers, and such pointers linger in blocks that are reused.
  return block.contains(address) ? block : MemorySpan{};
}

}  // namespace gpumock::core
