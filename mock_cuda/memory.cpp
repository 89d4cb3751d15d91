#include "mock_cuda/memory.hpp"

#include <unistd.h>

#include "mock_cuda/managed_advice.hpp"
#include "mock_cuda/pool.hpp"

namespace gpumock::cuda {
namespace {

size_t host_memory_bytes() {
  return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * core::page_size();
}

// Live or freed, and also for the gap behind it. Another API's memory is none of this driver's.
Memory* memory_around(CUdeviceptr address) {
  return dynamic_cast<Memory*>(core::find_allocation(as_host(address)));
}

}  // namespace

Memory::Memory(const core::Kind& kind, Location location, size_t size, Context& context)
    : Allocation(kind, size, context),
      synchronizes_memops(location == Location::managed),
      location_(location),
      device_(context.device()),
      context_(&context) {}

Memory::Memory(const core::Kind& kind, size_t size, Pool& pool)
    : Allocation(kind, size, pool.device()),
      synchronizes_memops(false),
      location_(pool.location()),
      device_(pool.device()),
      pool_(&pool) {}

Memory::~Memory() = default;

void Memory::allocate(size_t alignment) {
  Allocation::allocate(
      location_ == Location::device ? core::Visibility::device_only : core::Visibility::host,
      alignment);
}

Result<> Memory::charge() {
  const size_t host_limit = location_ == Location::managed
                                ? core::saturating_add(host_memory_bytes(), profile().total_memory)
                                : host_memory_bytes();
  if (location_ != Location::device && size() > host_limit)
    return Failure{CUDA_ERROR_OUT_OF_MEMORY};
  auto reservation = core::reserve_device_memory(location_ == Location::device ? size() : 0);
  if (!reservation) return Failure{CUDA_ERROR_OUT_OF_MEMORY};
  if (pool_) {
    TRY(pool_->take(size()));
  } else if (location_ == Location::device) {
    TRY(device_.take_memory(core::round_up(size(), allocation_alignment)));
  }
  reservation_ = std::move(*reservation);
  is_charged_ = true;
  return {};
}

void Memory::refund() {
  if (!std::exchange(is_charged_, false)) return;
  reservation_ = {};
  if (pool_) {
    pool_->give_back(size());
  } else if (location_ == Location::device) {
    device_.return_memory(core::round_up(size(), allocation_alignment));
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

Result<Memory&> allocate_memory(const Ref<Memory>& memory, size_t alignment) {
  TRY(memory->charge());
  memory->allocate(alignment);
  return *memory;
}

Memory* find_memory(CUdeviceptr address) {
  Memory* memory = memory_around(address);
  return memory && memory->is_usable() && address - memory->start() < memory->size() ? memory
                                                                                     : nullptr;
}

Result<Memory&> lookup_memory_for_free(CUdeviceptr address,
                                       std::initializer_list<const core::Kind*> kinds,
                                       const Role& role) {
  return static_cast<Memory&>(
      TRY(core::lookup_for_free(as_host(address), kinds, CUDA_ERROR_INVALID_VALUE, role)));
}

bool may_use(const Memory& memory, bool for_graph) {
  return for_graph ? memory.is_live() : memory.is_usable();
}

Result<Operand> resolve_anywhere(CUdeviceptr address, size_t size, bool for_graph,
                                 const Role& role) {
  Memory* memory = memory_around(address);
  if (!memory) {
    TRY(core::require_host_range(as_host(address), size, CUDA_ERROR_INVALID_VALUE, role));
    return Operand{core::Place::on_host(as_host(address))};
  }
  if (!may_use(*memory, for_graph))
    return core::reject_use_of(*memory, CUDA_ERROR_INVALID_VALUE, role);
  TRY(core::require_within(*memory, memory->size(), address - memory->start(), size,
                           CUDA_ERROR_INVALID_VALUE));
  return Operand{memory->place_of(as_host(address))};
}

Result<Operand> resolve_device(CUdeviceptr address, size_t size, bool for_graph, const Role& role) {
  REQUIRE_VALID(address != 0, "{} is null", role.text());
  if (memory_around(address)) return resolve_anywhere(address, size, for_graph, role);
  return core::reject(Rule::invalid_handle, CUDA_ERROR_INVALID_VALUE,
                      fmt::format("{} is {:#x}, which is in no memory that this driver knows",
                                  role.text(), address));
}

}  // namespace gpumock::cuda
