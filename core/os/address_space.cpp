#include "core/os/address_space.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <new>
#include <utility>
#include <vector>

#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// An overrun lands in the gap, where it is recognised, and not in the next allocation.
constexpr std::size_t gap_bytes = 256;
constexpr std::size_t smallest_reservation = std::size_t{1} << 30;
constexpr std::size_t largest_range = std::size_t{1} << 44;

struct SizeClass {
  std::uintptr_t next = 0;  // in its newest slab
  std::vector<std::uintptr_t> returned;
};

struct Arena {
  std::uintptr_t next = 0;
  std::uintptr_t end = 0;
  std::array<SizeClass, std::bit_width(largest_range) + 1> by_exponent;
};

struct Arenas : std::array<Arena, 2> {};

Arena& arena_of(Visibility visibility) { return immortal<Arenas>()[static_cast<int>(visibility)]; }

struct DeviceMapping {
  std::uintptr_t start;
  std::size_t size;
  const DeviceMapping* earlier;
};
std::atomic<const DeviceMapping*> newest_device_mapping = nullptr;

void reserve_more(Arena& arena, std::size_t size, Visibility visibility) {
  const std::size_t bytes = std::max(size + slab_bytes, smallest_reservation);
  const int protection = visibility == Visibility::host ? PROT_READ | PROT_WRITE : PROT_NONE;
  void* memory =
      mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  arena.next = reinterpret_cast<std::uintptr_t>(memory);
  arena.end = arena.next + bytes;
  if (visibility == Visibility::device_only) {
    newest_device_mapping = new DeviceMapping{arena.next, bytes, newest_device_mapping};
  }
}

std::uintptr_t take_slabs(std::size_t size, Visibility visibility) {
  Arena& arena = arena_of(visibility);
  if (!fits_within(round_up(arena.next, slab_bytes), size, arena.end)) {
    reserve_more(arena, size, visibility);
  }
  arena.next = round_up(arena.next, slab_bytes) + size;
  return arena.next - size;
}

}  // namespace

AddressRange take_addresses(std::size_t size, std::size_t alignment, Visibility visibility) {
  if (size > largest_range || alignment > slab_bytes) throw std::bad_alloc();
  const std::size_t range_size = std::bit_ceil(std::max(size + gap_bytes, alignment));
  auto& [next, returned] = arena_of(visibility).by_exponent[std::countr_zero(range_size)];
  if (!returned.empty()) {
    const std::uintptr_t start = returned.back();
    returned.pop_back();
    return {start, range_size, visibility};
  }
  if (next % slab_bytes == 0) next = take_slabs(std::max(range_size, slab_bytes), visibility);
  return {std::exchange(next, next + range_size), range_size, visibility};
}

bool is_device_only_address(const void* address) {
  for (const DeviceMapping* mapping = newest_device_mapping; mapping; mapping = mapping->earlier) {
    if (reinterpret_cast<std::uintptr_t>(address) - mapping->start < mapping->size) return true;
  }
  return false;
}

void return_addresses(const AddressRange& range) {
  arena_of(range.visibility)
      .by_exponent[std::countr_zero(range.size)]
      .returned.push_back(range.start);
}

}  // namespace gpumock::core
