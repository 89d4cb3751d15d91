// Hands out addresses from a few large mappings, whose pages take memory only once touched.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpumock::core {

enum class Visibility : std::uint8_t {
  host,         // the application may read and write the address
  device_only,  // touching it faults
  fenced,  // as `host`, on pages of its own; those behind them fault, as all do once it is freed
};

struct AddressRange {
  std::uintptr_t start = 0;
  std::size_t size = 0;  // with the gap that follows the allocation
  Visibility visibility{};

  std::byte* bytes() const;
};

// An overrun lands in the gap, where it is recognised, and not in the next allocation.
inline constexpr std::size_t gap_bytes = 256;
// A range's size is a power of two. Smaller ones share an aligned slab of this size with their
// like.
inline constexpr std::size_t slab_bytes = std::size_t{2} << 20;

// `alignment` is a power of two. Throws std::bad_alloc.
AddressRange take_addresses(std::size_t size, std::size_t alignment, Visibility visibility);
// The next request of a similar size gets this range.
void return_addresses(const AddressRange& range);
// In place of that, for a range of whole slabs: the system may give it to anyone.
void unmap_addresses(const AddressRange& range);

// For the pages of a fenced range. This makes them fault, and gives their memory back.
void close_for_good(std::uintptr_t start, std::size_t size);
// For device-only addresses where other pages have been shown: they and their bytes are as new.
void restore_device_pages(std::uintptr_t start, std::size_t size);
// It needs no lock.
bool is_fenced_address(const void* address);

// Where the bytes of a device-only address are; null for any other address. It needs no lock, so
// a running kernel or a signal handler may call it.
std::byte* bytes_behind_device_address(std::uintptr_t address);

// Zeroes the bytes, and gives their whole pages back to the system. It needs no lock.
void discard_bytes(std::byte* first, std::size_t size);

}  // namespace gpumock::core
