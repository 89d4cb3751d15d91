#include "core/sim/allocation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "core/ledger/host_memory.hpp"
#include "core/ledger/region_index.hpp"
#include "core/os/signals.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/sim/host_pages.hpp"
#include "core/sim/ipc_memory.hpp"
#include "core/sim/quarantine.hpp"
#include "core/sim/virtual_memory.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// A freed allocation stays here until its address is handed out again.
struct Allocations : RegionIndex {};

// Each takes two of the 65,530 mappings that Linux allows a process.
constexpr std::size_t max_fenced_allocations = 8192;
constexpr std::size_t most_bytes_with_zero_slack = 256;

// Writing a pattern touches the page, which then counts as written. For a counter or a few bins, a
// missing memset is likelier than a zero that is written past the end.
std::byte slack_pattern(std::size_t size) {
  return size <= most_bytes_with_zero_slack ? std::byte{} : std::byte{0xA5};
}

std::size_t fenced_allocations = 0;
constinit std::atomic<bool> has_reserved = false;

}  // namespace

Allocation::Allocation(const Kind& kind, std::size_t size, Object& context)
    : Region(kind, size, context), storage_(size) {}

Allocation::~Allocation() = default;

void Allocation::allocate(Visibility visibility, std::size_t alignment) {
  const bool is_for_host = visibility == Visibility::host;
  if (is_for_host && alignment <= slab_bytes && fenced_allocations < max_fenced_allocations &&
      claim_own_faults())
    visibility = Visibility::fenced;
  const std::size_t spare = alignment > slab_bytes ? alignment : 0;
  const AddressRange range =
      take_addresses(saturating_add(size(), spare), std::min(alignment, slab_bytes), visibility);
  visibility_ = visibility;
  range_start_ = range.start;
  range_size_ = range.size;
  std::uintptr_t first = round_up(range.start, alignment);
  // An overrun then soon reaches the fence. Larger ones start on a page, as programs expect.
  if (is_fenced() && size() > 0 && size() < page_size())
    first += (page_size() - size()) / alignment * alignment;
  storage_.place_at(first,
                    is_for_host ? Storage::Source::host_range : Storage::Source::device_range);
  immortal<Allocations>().add(range, *this);
  enter_ledger(*this, reinterpret_cast<void*>(first));
  if (!is_fenced()) return;
  ++fenced_allocations;
  if (const std::byte pattern = slack_pattern(size()); pattern != std::byte{})
    std::ranges::fill(slack(), pattern);
}

void Allocation::reserve(std::size_t alignment, const Object* (*accessor_of)(const Object&)) {
  allocate(Visibility::device_only, std::max(alignment, page_size()));
  storage_.define_for_good();
  storage_.bytes();
  address_map_ = std::make_unique<AddressMap>(*this, accessor_of);
  has_reserved = true;
}

bool has_reserved_addresses() { return has_reserved.load(std::memory_order_relaxed); }

void Allocation::adopt(void* address) {
  const AddressRange range{reinterpret_cast<std::uintptr_t>(address), size()};
  storage_.place_at(range.start, Storage::Source::application);
  immortal<Allocations>().add_foreign(range, *this);
  enter_ledger(*this, address);
  loan_ = new Loan(address, size(), [this](const Loan& loan) {
    raise(Rule::destroyed_in_use,
          fmt::format("the memory of {} is freed, but it is still registered", describe()),
          {{"freed at", loan.freed_at()}, {"registered at", identity().created}});
  });
}

ByteRange Allocation::pages() const {
  return {start() / page_size() * page_size(),
          round_up(start() + std::max<std::size_t>(size(), 1), page_size())};
}

// What follows it on its last page, where an overrun does not fault.
std::span<std::byte> Allocation::slack() const {
  const std::uintptr_t end = start() + size();
  return {reinterpret_cast<std::byte*>(end), std::min(pages().end - end, gap_bytes)};
}

void Allocation::check_slack() const {
  const std::span<std::byte> bytes = slack();
  std::size_t intact = bytes.size();
  // The application may have protected the page itself.
  run_guarded([&] {
    const auto is_intact = [&](std::byte byte) { return byte == slack_pattern(size()); };
    intact = std::ranges::find_if_not(bytes, is_intact) - bytes.begin();
  });
  if (intact == bytes.size()) return;
  raise(Rule::out_of_bounds,
        fmt::format("the host has written byte {} of {}, which is past its end", size() + intact,
                    describe()),
        {{"noticed at", current_site()}, {"created at", identity().created}});
}

void Allocation::on_death() {
  if (is_fenced()) {
    host_pages().forget(*this);
    check_slack();
  }
  if (storage_.is_exported() && !is_imported) withdraw_export(*storage_.pages());
  if (!storage_.is_applications()) return;
  // It is the application's ordinary memory again.
  immortal<Allocations>().remove_foreign({start(), size()});
  loan_ = {};
}

void Allocation::on_retire() {
  if (storage_.is_applications()) return;
  const bool is_dirty = storage_.is_touched() && !storage_.pages();
  storage_.release();
  address_map_.reset();
  if (!is_fenced()) {
    return quarantine_addresses({range_start_, range_size_, visibility_},
                                is_dirty ? start() - range_start_ + size() : 0);
  }
  --fenced_allocations;
  const auto [begin, end] = pages();
  quarantine_addresses({begin, range_size_, visibility_}, end - begin);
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
