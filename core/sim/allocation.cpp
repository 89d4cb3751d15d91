#include "core/sim/allocation.hpp"

#include "core/ledger/host_memory.hpp"
#include "core/ledger/region_index.hpp"
#include "core/sim/quarantine.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// A freed allocation stays here until its address is handed out again.
struct Allocations : RegionIndex {};

}  // namespace

Allocation::Allocation(const Kind& kind, std::size_t size, Object& context)
    : Region(kind, size, context), storage_(size) {}

void Allocation::allocate(Visibility visibility, std::size_t alignment) {
  const AddressRange range = take_addresses(size(), alignment, visibility);
  visibility_ = visibility;
  range_size_ = range.size;
  storage_.place_at(range.start, visibility == Visibility::host ? Storage::Source::host_range
                                                                : Storage::Source::device_range);
  immortal<Allocations>().add(range, *this);
  enter_ledger(*this, reinterpret_cast<void*>(range.start));
}

void Allocation::adopt(void* address) {
  const AddressRange range{reinterpret_cast<std::uintptr_t>(address), size()};
  storage_.place_at(range.start, Storage::Source::application);
  immortal<Allocations>().add_foreign(range, *this);
  enter_ledger(*this, address);
}

void Allocation::on_death() {
  // It is the application's ordinary memory again.
  if (storage_.is_applications()) immortal<Allocations>().remove_foreign({start(), size()});
}

void Allocation::on_retire() {
  if (storage_.is_applications()) return;
  const std::size_t touched_bytes = storage_.is_touched() ? size() : 0;
  storage_.release();
  quarantine_addresses({start(), range_size_, visibility_}, touched_bytes);
}

void forget_allocation_in(const AddressRange& range) { immortal<Allocations>().remove(range); }

Allocation* find_allocation(const void* address) {
  return static_cast<Allocation*>(
      immortal<Allocations>().find(reinterpret_cast<std::uintptr_t>(address)));
}

Allocation* find_overlap(const void* address, std::size_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  return static_cast<Allocation*>(immortal<Allocations>().find_first_in(start, size));
}

Result<Place> resolve_pointer(const void* pointer, std::size_t size, Code code, const Role& role) {
  Allocation* allocation = find_allocation(pointer);
  if (!allocation) {
    TRY(require_host_range(pointer, size, code, role));
    return Place::on_host(pointer);
  }
  TRY(require_live(*allocation, code, role));
  TRY(require_within(*allocation, allocation->size(), allocation->offset_of(pointer), size, code));
  return allocation->place_of(pointer);
}

Result<Allocation&> lookup_for_free(const void* pointer, std::initializer_list<const Kind*> kinds,
                                    Code code, const Role& role) {
  Allocation* allocation = find_allocation(pointer);
  TRY(require_freeable(allocation, pointer, kinds, code, role));
  return *allocation;
}

}  // namespace gpumock::core
