#include "cuda_hip/memory.hpp"

#include <unistd.h>

#include "core/sim/executor.hpp"
#include "core/sim/virtual_memory.hpp"
#include "cuda_hip/calls.hpp"
#include "cuda_hip/managed_advice.hpp"
#include "cuda_hip/pool.hpp"

namespace gpumock::cuda_hip {
namespace {

Result<> require_mapped(const Place& place, const Extent& extent, const Box& box) {
  const AddressMap* map = address_map_of(place.owner.get());
  const auto barred = map ? map->find_barred({place.offset, place.offset + place.span_of(extent)},
                                             nullptr, box.is_written)
                          : std::nullopt;
  if (!barred) return {};
  if (!barred->holder.is_live())
    return reject_use_of(barred->holder, codes::invalid_value, box.name);
  return reject(barred->obstacle.rule, codes::invalid_value,
                fmt::format("{} has {}", box.name, barred->describe()), {&barred->holder});
}

Result<Place> resolve_base(const Driver& driver, const Box& box, std::size_t size, bool for_graph) {
  if (Memory* memory = memory_around(driver, box.base)) {
    if (!may_use(*memory, for_graph)) return reject_use_of(*memory, codes::invalid_value, box.name);
    TRY(require_within(*memory, memory->size(), memory->offset_of(box.base), size,
                       codes::invalid_value));
    return memory->place_of(box.base);
  }
  if (box.must_be_known) {
    REQUIRE_VALID(box.base, "{} is null", box.name);
    return reject(
        Rule::invalid_handle, codes::invalid_value,
        fmt::format("{} is {}, which is in no memory that this driver knows", box.name, box.base));
  }
  TRY(require_host_range(box.base, size, codes::invalid_value, box.name));
  return Place::on_host(box.base);
}

}  // namespace

Memory::Memory(const Kind& kind, Location location, std::size_t size, Device& device, Object& owner)
    : Allocation(kind, size, owner), location_(location), device_(device) {}

Memory::Memory(const Kind& kind, std::size_t size, Pool& pool)
    : Allocation(kind, size, pool.device()),
      location_(pool.location()),
      device_(pool.device()),
      pool_(&pool) {}

Memory::~Memory() = default;

const void* Memory::maker() const { return &device_.driver(); }

ManagedAdvice& Memory::advice() {
  if (!advice_) advice_ = std::make_unique<ManagedAdvice>();
  return *advice_;
}

void Memory::allocate(std::size_t alignment) {
  Allocation::allocate(location_ == Location::device ? Visibility::device_only : Visibility::host,
                       std::max(alignment, device_.driver().alignment));
}

Result<> Memory::take_from_device() {
  return device_.take_memory(round_up(size(), device_.driver().alignment));
}

void Memory::return_to_device() {
  device_.return_memory(round_up(size(), device_.driver().alignment));
}

Result<> Memory::charge() {
  if (location_ != Location::device) {
    const std::size_t on_device = location_ == Location::managed ? device_.total_memory() : 0;
    if (size() > saturating_add(host_memory_bytes(), on_device))
      return Failure{codes::out_of_memory};
  }
  auto reservation = reserve_device_memory(location_ == Location::device ? size() : 0);
  if (!reservation) return Failure{codes::out_of_memory};
  if (pool_) {
    TRY(pool_->take(size()));
  } else if (location_ == Location::device) {
    TRY(take_from_device());
  }
  is_charged_ = true;
  reservation_ = std::move(*reservation);
  return {};
}

void Memory::refund() {
  if (!std::exchange(is_charged_, false)) return;
  reservation_ = {};
  if (pool_) {
    pool_->give_back(size());
  } else if (location_ == Location::device) {
    return_to_device();
  }
}

void Memory::free() {
  refund();
  release();
}

void Memory::on_death() {
  refund();
  Allocation::on_death();
}

std::size_t host_memory_bytes() {
  static const auto pages = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES));
  return pages * page_size();
}

Location Operand::location() const {
  if (!memory()) return Location::pageable;
  const AddressMap* map = memory()->address_map();
  const Mapping* mapping = map ? map->mapping_at(place.offset) : nullptr;
  return mapping && mapping->physical().is_on_host() ? Location::pinned : memory()->location();
}

Memory* memory_around(const Driver& driver, const void* address) {
  Allocation* found = find_allocation(address);
  return found && found->maker() == &driver ? static_cast<Memory*>(found) : nullptr;
}

Memory* find_memory(const Driver& driver, const void* address) {
  Memory* memory = memory_around(driver, address);
  return memory && memory->is_usable() && memory->offset_of(address) < memory->size() ? memory
                                                                                      : nullptr;
}

bool may_use(const Memory& memory, bool for_graph) {
  return for_graph ? memory.is_live() : memory.is_usable();
}

Result<> free_after(const std::function<Result<>()>& wait, Memory& memory) {
  const Ref<Memory> keep = &memory;
  const Result<> waited = wait();
  // Whether a real driver waits for another context's use of it is not known: assume the best.
  if (waited.ok()) executor().wait_for_users_of(memory);
  // Another thread may have freed it meanwhile.
  TRY(require_reference(memory, codes::invalid_value, "the memory"));
  memory.free();
  return waited;
}

Result<> check_registration(const void* address, std::size_t size, const Kind& registered,
                            Code already_registered) {
  REQUIRE_VALID(address && size > 0, "the range is {} bytes at {}", size, address);
  if (const Allocation* other = find_overlap(address, size)) {
    return reject(Rule::invalid_call,
                  other->identity().kind == &registered ? already_registered : codes::invalid_value,
                  fmt::format("the range overlaps {}", other->describe()), {other});
  }
  return require_host_range(address, size, codes::invalid_value, "the range");
}

Result<Operand> resolve(const Driver& driver, const Box& box, const Extent& extent,
                        bool for_graph) {
  REQUIRE_VALID(box.pitch == 0 || fits_within(box.x, extent.width, box.pitch),
                "{} bytes at {} do not fit the {}'s pitch of {}", extent.width, box.x, box.name,
                box.pitch);
  REQUIRE_VALID(box.height == 0 || fits_within(box.y, extent.height, box.height),
                "{} rows at {} do not fit the {}'s height of {}", extent.height, box.y, box.name,
                box.height);
  const std::size_t row = box.pitch != 0 ? box.pitch : extent.width;
  const Place layout{
      .row_pitch = row,
      .slice_pitch = saturating_multiply(row, box.height != 0 ? box.height : extent.height)};
  const std::size_t offset =
      saturating_add(saturating_add(saturating_multiply(box.z, layout.slice_pitch),
                                    saturating_multiply(box.y, row)),
                     box.x);
  // From the base, so that a box which starts beyond its allocation is not taken for the next one.
  const Place base =
      TRY(resolve_base(driver, box, saturating_add(offset, layout.span_of(extent)), for_graph));
  const Place place = base.advanced(offset).pitched(layout.row_pitch, layout.slice_pitch);
  TRY(require_mapped(place, extent, box));
  return Operand{place};
}

Result<> check_element_size(unsigned size) {
  REQUIRE_VALID(size == 1 || size == 2 || size == 4, "elementSize is {}", size);
  return {};
}

Result<Fill> resolve_fill(const Driver& driver, Box target, const Extent& extent, unsigned value,
                          unsigned element_size, bool for_graph) {
  TRY(check_element_size(element_size));
  target.must_be_known = target.is_written = true;
  if (extent.height == 1 && extent.depth == 1) target.pitch = 0;
  const auto pattern = std::as_bytes(std::span(&value, 1)).first(element_size);
  return Fill{TRY(resolve(driver, target, extent, for_graph)).place,
              extent,
              {pattern.begin(), pattern.end()}};
}

}  // namespace gpumock::cuda_hip
