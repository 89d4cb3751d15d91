#include "core/memory/address_space.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <map>
#include <new>
#include <vector>

#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// An overrun lands in the gap, where it is recognised, and not in the next allocation.
constexpr std::size_t gap_bytes = 256;
constexpr std::size_t smallest_reservation = std::size_t{1} << 30;
constexpr std::size_t largest_alignment = std::size_t{2} << 20;
constexpr std::size_t largest_range = std::size_t{1} << 44;

struct Arena {
  std::uintptr_t next = 0;
  std::uintptr_t end = 0;
  // Sizes are powers of two, so a returned range fits a later request exactly.
  std::map<std::size_t, std::vector<std::uintptr_t>> returned_by_size;
};

struct Arenas : std::map<Visibility, Arena> {};

struct DeviceMapping {
  std::uintptr_t start;
  std::size_t size;
  const DeviceMapping* earlier;
};
std::atomic<const DeviceMapping*> newest_device_mapping = nullptr;

void reserve_more(Arena& arena, std::size_t size, Visibility visibility) {
  const std::size_t bytes = std::max(size + largest_alignment, smallest_reservation);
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

}  // namespace

AddressRange take_addresses(std::size_t size, std::size_t alignment, Visibility visibility) {
  if (size > largest_range || alignment > largest_alignment) throw std::bad_alloc();
  const std::size_t range_size = std::bit_ceil(std::max(size + gap_bytes, alignment));
  Arena& arena = immortal<Arenas>()[visibility];
  if (auto& returned = arena.returned_by_size[range_size]; !returned.empty()) {
    const std::uintptr_t start = returned.back();
    returned.pop_back();
    return {start, range_size, visibility};
  }
  const std::size_t range_alignment = std::min(range_size, largest_alignment);
  if (!fits_within(round_up(arena.next, range_alignment), range_size, arena.end)) {
    reserve_more(arena, range_size, visibility);
  }
  const std::uintptr_t start = round_up(arena.next, range_alignment);
  arena.next = start + range_size;
  return {start, range_size, visibility};
}

bool is_device_only_address(const void* address) {
  for (const DeviceMapping* mapping = newest_device_mapping; mapping; mapping = mapping->earlier) {
    if (reinterpret_cast<std::uintptr_t>(address) - mapping->start < mapping->size) return true;
  }
  return false;
}

void return_addresses(const AddressRange& range) {
  immortal<Arenas>()[range.visibility].returned_by_size[range.size].push_back(range.start);
}

}  // namespace gpumock::core
