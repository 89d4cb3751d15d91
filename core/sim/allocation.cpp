#include "core/sim/allocation.hpp"

#include <algorithm>
#include <deque>

#include "core/config/options.hpp"
#include "core/ledger/host_memory.hpp"
#include "core/ledger/reject.hpp"
#include "core/sim/allocation_index.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// Freed addresses stay recognisable until either limit is passed.
constexpr std::size_t max_quarantined_allocations = 65'536;
constexpr std::size_t max_quarantined_bytes = std::size_t{256} << 30;

struct AllocationTable {
  // A freed allocation stays here until its address is handed out again.
  AllocationIndex index;
  struct Freed {
    AddressRange range;
    const char* allocation;  // only to prefetch
  };
  std::deque<Freed> quarantine;
  std::size_t quarantined = 0;  // a deque is slow to count
  std::size_t quarantined_bytes = 0;
};

void quarantine_range(const AddressRange& range, const Allocation& allocation) {
  auto& table = immortal<AllocationTable>();
  table.quarantine.push_back({range, reinterpret_cast<const char*>(&allocation)});
  ++table.quarantined;
  table.quarantined_bytes += range.size;
  while (table.quarantined > max_quarantined_allocations ||
         table.quarantined_bytes > max_quarantined_bytes) {
    const auto& oldest = table.quarantine.front();
    // It has long left the cache, and the next allocation of its size will destroy it.
    for (std::size_t line = 0; line < 4; ++line) __builtin_prefetch(oldest.allocation + 64 * line);
    --table.quarantined;
    table.quarantined_bytes -= oldest.range.size;
    return_addresses(oldest.range);
    table.quarantine.pop_front();
  }
}

}  // namespace

Allocation::Allocation(const Kind& kind, std::size_t size, Object& context)
    : Object(kind), storage_(size), context_id_(context.identity().id) {
  set_bytes(size);
  add_parent(context);
}

void Allocation::allocate(Visibility visibility, std::size_t alignment) {
  range_ = take_addresses(size(), alignment, visibility);
  auto* address = reinterpret_cast<void*>(range_.start);
  if (visibility == Visibility::host) storage_.borrow(address);
  immortal<AllocationTable>().index.add(range_, *this);
  enter_ledger(*this, address);
}

void Allocation::adopt(void* address) {
  range_ = {reinterpret_cast<std::uintptr_t>(address), size()};
  storage_.adopt(address);
  immortal<AllocationTable>().index.add_foreign(range_, *this);
  enter_ledger(*this, address);
}

void Allocation::on_death() {
  // It is the application's ordinary memory again.
  if (storage_.is_adopted()) immortal<AllocationTable>().index.remove_foreign(range_);
}

void Allocation::on_retire() {
  if (storage_.is_adopted()) return;
  storage_.release();
  if (options().reuse_handles) {
    return_addresses(range_);
  } else {
    quarantine_range(range_, *this);
  }
}

Allocation* find_allocation(const void* address) {
  return immortal<AllocationTable>().index.find(reinterpret_cast<std::uintptr_t>(address));
}

Allocation* find_overlap(const void* address, std::size_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  return immortal<AllocationTable>().index.find_first_in(start, size);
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
  if (!allocation) {
    return reject(Rule::invalid_handle, code,
                  fmt::format("{} is {}, which this driver never allocated", role.text(), pointer));
  }
  if (std::ranges::count(kinds, allocation->identity().kind) == 0) {
    return reject(
        Rule::invalid_handle, code,
        fmt::format("{} is {}, which this call does not free", role.text(), allocation->describe()),
        {allocation});
  }
  if (const std::size_t offset = allocation->offset_of(pointer); offset != 0) {
    return reject(Rule::invalid_handle, code,
                  fmt::format("{} is {} past the start of {}", role.text(), counted(offset, "byte"),
                              allocation->describe()),
                  {allocation});
  }
  TRY(require_reference(*allocation, code, role));
  return *allocation;
}

}  // namespace gpumock::core
