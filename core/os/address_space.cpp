#include "core/os/address_space.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

#include "core/os/guarded_access.hpp"
#include "core/os/memory_limits.hpp"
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

struct Arenas : std::array<Arena, 2> {};

Arena& arena_of(Visibility visibility) { return immortal<Arenas>()[static_cast<int>(visibility)]; }

// Its addresses always fault. Their bytes lie in a mapping of the same size that follows it.
struct DeviceMapping {
  std::uintptr_t start;
  std::size_t size;
  const DeviceMapping* earlier;
};
std::atomic<const DeviceMapping*> newest_device_mapping = nullptr;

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
  if (is_device)
    newest_device_mapping = new DeviceMapping{arena.next, bytes, newest_device_mapping};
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
  if (size < smallest_partly_open_range && !open_pages({start, size, visibility}))
    throw std::bad_alloc();
  arena.next = start + size;
  return start;
}

}  // namespace

AddressRange take_addresses(std::size_t size, std::size_t alignment, Visibility visibility) {
  if (size > largest_range || alignment > slab_bytes) throw std::bad_alloc();
  const std::size_t range_size = std::bit_ceil(std::max(size + gap_bytes, alignment));
  auto& [next, returned] = arena_of(visibility).by_exponent[std::countr_zero(range_size)];
  AddressRange range{0, range_size, visibility};
  if (!returned.empty()) {
    range.start = returned.back();
    returned.pop_back();
  } else {
    if (next % slab_bytes == 0) next = take_slabs(std::max(range_size, slab_bytes), visibility);
    range.start = std::exchange(next, next + range_size);
  }
  if (range_size >= smallest_partly_open_range &&
      !open_pages({range.start, size + gap_bytes, visibility})) {
    return_addresses(range);
    throw std::bad_alloc();
  }
  return range;
}

std::byte* bytes_behind_device_address(std::uintptr_t address) {
  for (const DeviceMapping* mapping = newest_device_mapping; mapping; mapping = mapping->earlier) {
    if (address - mapping->start < mapping->size)
      return reinterpret_cast<std::byte*>(address + mapping->size);
  }
  return nullptr;
}

void discard_bytes(std::byte* first, std::size_t size) {
  const auto address = reinterpret_cast<std::uintptr_t>(first);
  const std::size_t head = std::min(size, round_up(address, page_size()) - address);
  const std::size_t whole_pages = (size - head) / page_size() * page_size();
  // The system refuses if the application has locked its memory.
  const bool is_discarded =
      whole_pages > 0 && madvise(first + head, whole_pages, MADV_DONTNEED) == 0;
  std::memset(first, 0, is_discarded ? head : head + whole_pages);
  std::memset(first + head + whole_pages, 0, size - head - whole_pages);
}

std::byte* AddressRange::bytes() const {
  return visibility == Visibility::host ? reinterpret_cast<std::byte*>(start)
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
