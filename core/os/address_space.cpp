#include "core/os/address_space.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

#include "core/os/guarded_access.hpp"
#include "core/os/memory_limits.hpp"
#include "core/os/shared_pages.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t first_reservation = std::size_t{16} << 20;
constexpr std::size_t largest_spare_reservation = std::size_t{64} << 30;
// A range of this size is opened only as far as it is used, since `ulimit -d` counts open pages.
// Smaller ones are opened whole, which joins them into few of the system's limited mappings.
constexpr std::size_t smallest_partly_open_range = std::size_t{64} << 20;
constexpr std::size_t largest_range = std::size_t{1} << 44;

struct SizeClass {
  std::uintptr_t next = 0;  // in its newest slab
  std::vector<std::uintptr_t> returned;
};

struct Arena {
  std::uintptr_t next = 0;
  std::uintptr_t end = 0;
  std::size_t next_reservation = first_reservation;
  std::array<SizeClass, std::bit_width(largest_range) + 1> by_exponent;
};

struct Arenas : std::array<Arena, 3> {};

Arena& arena_of(Visibility visibility) { return immortal<Arenas>()[static_cast<int>(visibility)]; }

struct ArenaMapping {
  std::uintptr_t start;
  std::size_t size;
  const ArenaMapping* earlier;
};
using ArenaMappings = std::atomic<const ArenaMapping*>;
// Their addresses always fault. The bytes of each lie in a mapping of the same size that follows
// it.
constinit ArenaMappings device_mappings = nullptr;
constinit ArenaMappings fenced_mappings = nullptr;

const ArenaMapping* mapping_around(const ArenaMappings& newest, std::uintptr_t address) {
  const ArenaMapping* mapping = newest;
  while (mapping && address - mapping->start >= mapping->size) mapping = mapping->earlier;
  return mapping;
}

// Unlike mprotect, this zeroes them, and lets closed neighbours join into one mapping again.
bool replace_pages(std::uintptr_t start, std::size_t size, int protection) {
  return mmap(reinterpret_cast<void*>(start), size, protection,
              MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

bool reserve_more(Arena& arena, std::size_t size, Visibility visibility) {
  const std::size_t bytes = size + slab_bytes;  // to align it
  const bool is_device = visibility == Visibility::device_only;
  void* memory = mmap(nullptr, is_device ? 2 * bytes : bytes, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return false;
  arena.next = reinterpret_cast<std::uintptr_t>(memory);
  arena.end = arena.next + bytes;
  arena.next_reservation =
      std::min({2 * size, largest_spare_reservation, least_memory_limit() / 32});
  if (visibility != Visibility::host) {
    ArenaMappings& newest = is_device ? device_mappings : fenced_mappings;
    newest = new ArenaMapping{arena.next, bytes, newest};
  }
  return true;
}

bool open_pages(const AddressRange& range) {
  return mprotect(range.bytes(), range.size, PROT_READ | PROT_WRITE) == 0;
}

std::uintptr_t take_slabs(std::size_t size, Visibility visibility) {
  Arena& arena = arena_of(visibility);
  if (!fits_within(round_up(arena.next, slab_bytes), size, arena.end) &&
      !reserve_more(arena, std::max(size, arena.next_reservation), visibility) &&
      !reserve_more(arena, size, visibility)) {
    throw std::bad_alloc();
  }
  const std::uintptr_t start = round_up(arena.next, slab_bytes);
  if (visibility != Visibility::fenced && size < smallest_partly_open_range &&
      !open_pages({start, size, visibility}))
    throw std::bad_alloc();
  arena.next = start + size;
  return start;
}

// They must be all private or all shared. Shared ones keep their contents unless they are removed.
bool discard_pages(std::byte* first, std::size_t size) {
  if (SharedPages::were_used()) {
    if (madvise(first, size, MADV_REMOVE) == 0) return true;
    if (errno != EINVAL) return false;
  }
  return madvise(first, size, MADV_DONTNEED) == 0;
}

}  // namespace

AddressRange take_addresses(std::size_t size, std::size_t alignment, Visibility visibility) {
  if (size > largest_range || alignment > slab_bytes) throw std::bad_alloc();
  const bool is_fenced = visibility == Visibility::fenced;
  const std::size_t own_pages = round_up(std::max<std::size_t>(size, 1), page_size());
  const std::size_t range_size =
      std::bit_ceil(std::max(is_fenced ? own_pages + page_size() : size + gap_bytes, alignment));
  auto& [next, returned] = arena_of(visibility).by_exponent[std::countr_zero(range_size)];
  AddressRange range{0, range_size, visibility};
  if (!returned.empty()) {
    range.start = returned.back();
    returned.pop_back();
  } else {
    if (next % slab_bytes == 0) next = take_slabs(std::max(range_size, slab_bytes), visibility);
    range.start = std::exchange(next, next + range_size);
  }
  const bool is_open = is_fenced ? replace_pages(range.start, own_pages, PROT_READ | PROT_WRITE)
                                 : range_size < smallest_partly_open_range ||
                                       open_pages({range.start, size + gap_bytes, visibility});
  if (!is_open) {
    return_addresses(range);
    throw std::bad_alloc();
  }
  return range;
}

void close_for_good(std::uintptr_t start, std::size_t size) {
  replace_pages(start, size, PROT_NONE);
}

void restore_device_pages(std::uintptr_t start, std::size_t size) {
  replace_pages(start, size, PROT_NONE);
  replace_pages(reinterpret_cast<std::uintptr_t>(bytes_behind_device_address(start)), size,
                PROT_READ | PROT_WRITE);
}

bool is_fenced_address(const void* address) {
  return mapping_around(fenced_mappings, reinterpret_cast<std::uintptr_t>(address)) != nullptr;
}

std::byte* bytes_behind_device_address(std::uintptr_t address) {
  const ArenaMapping* mapping = mapping_around(device_mappings, address);
  return mapping ? reinterpret_cast<std::byte*>(address + mapping->size) : nullptr;
}

void discard_bytes(std::byte* first, std::size_t size) {
  const auto address = reinterpret_cast<std::uintptr_t>(first);
  const std::size_t head = std::min(size, round_up(address, page_size()) - address);
  const std::size_t whole_pages = (size - head) / page_size() * page_size();
  // The system refuses if the application has locked its memory.
  const bool is_discarded = whole_pages > 0 && discard_pages(first + head, whole_pages);
  std::memset(first, 0, is_discarded ? head : head + whole_pages);
  std::memset(first + head + whole_pages, 0, size - head - whole_pages);
}

std::byte* AddressRange::bytes() const {
  return visibility != Visibility::device_only ? reinterpret_cast<std::byte*>(start)
                                               : bytes_behind_device_address(start);
}

void unmap_addresses(const AddressRange& range) {
  munmap(range.bytes(), range.size);
  if (range.visibility == Visibility::device_only)
    munmap(reinterpret_cast<void*>(range.start), range.size);
}

void return_addresses(const AddressRange& range) {
  arena_of(range.visibility)
      .by_exponent[std::countr_zero(range.size)]
      .returned.push_back(range.start);
}

}  // namespace gpumock::core
