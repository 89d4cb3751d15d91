// Where a command reads or writes: up to three dimensions of bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/ledger/region.hpp"
#include "core/sim/storage.hpp"
#include "core/support/checked_math.hpp"

namespace gpumock::core {

struct Place {
  Ref<Object> owner;           // null for the application's own memory
  Storage* storage = nullptr;  // likewise
  std::uintptr_t offset = 0;   // into `storage`; if that is null, a host address
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
  bool is_private = false;  // the driver's own staging memory, which the ordering checks leave out

  static Place on_host(const void* address) {
    return {.offset = reinterpret_cast<std::uintptr_t>(address)};
  }

  bool is_host_visible() const { return !storage || storage->is_host_visible(); }
  bool is_applications() const { return !storage || storage->is_applications(); }
  std::byte* bytes() const {
    return storage ? storage->bytes() + offset : reinterpret_cast<std::byte*>(offset);
  }
  Place advanced(std::size_t distance) const {
    return {owner, storage, saturating_add(offset, distance), row_pitch, slice_pitch, is_private};
  }
  Place pitched(std::size_t row, std::size_t slice) const {
    return {owner, storage, offset, row, slice, is_private};
  }
  Shape shape(const Extent& extent) const { return {extent, row_pitch, slice_pitch}; }
  std::size_t span_of(const Extent& extent) const { return shape(extent).span(); }
  // This needs no lock.
  Access access(const Extent& extent, AccessKind kind) const {
    return {owner.get(), storage, offset, shape(extent), kind};
  }
};

// Whether any byte is in both regions.
bool regions_overlap(const Place& first, const Place& second, const Extent& extent);

}  // namespace gpumock::core
