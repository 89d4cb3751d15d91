// Where a command reads or writes: up to three dimensions of bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/ledger/object.hpp"
#include "core/sim/storage.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/result.hpp"

namespace gpumock::core {

struct Extent {
  std::size_t width = 0;  // in bytes
  std::size_t height = 1;
  std::size_t depth = 1;

  bool empty() const { return width == 0 || height == 0 || depth == 0; }
  bool is_one_row() const { return height == 1 && depth == 1; }
  std::size_t bytes() const { return width * height * depth; }
};

struct Place {
  Ref<Object> owner;           // null for the application's own memory
  Storage* storage = nullptr;  // likewise
  std::uintptr_t offset = 0;   // into the storage; with none, the address itself
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
  bool is_private = false;  // the driver's own staging memory, which the ordering checks leave out

  static Place on_host(const void* address) {
    return {.offset = reinterpret_cast<std::uintptr_t>(address)};
  }

  bool is_applications() const { return !storage || storage->is_adopted(); }
  std::byte* bytes() const {
    return storage ? storage->bytes() + offset : reinterpret_cast<std::byte*>(offset);
  }
  Place advanced(std::size_t distance) const {
    return {owner, storage, saturating_add(offset, distance), row_pitch, slice_pitch, is_private};
  }
  Place pitched(std::size_t row, std::size_t slice) const {
    return {owner, storage, offset, row, slice, is_private};
  }
  // From the first byte to a row's, counting the rows of all slices.
  std::size_t row_offset(const Extent& extent, std::size_t row) const {
    if (row < extent.height) return row * row_pitch;
    return row / extent.height * slice_pitch + row % extent.height * row_pitch;
  }
  // From the first byte to the last; SIZE_MAX if that overflows.
  std::size_t span_of(const Extent& extent) const {
    return extent.is_one_row() ? extent.width : span_of_rows(extent);
  }
  std::size_t span_of_rows(const Extent& extent) const;
};

// Whether any byte is in both regions.
bool regions_overlap(const Place& first, const Place& second, const Extent& extent);

// Raises out-of-bounds, and fails with `code`, unless `object` has room for the bytes.
Result<> require_within(const Object& object, std::size_t object_size, std::size_t offset,
                        std::size_t size, Code code);

}  // namespace gpumock::core
