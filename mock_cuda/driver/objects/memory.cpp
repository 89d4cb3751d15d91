#include "mock_cuda/driver/objects/memory.hpp"

#include "mock_cuda/driver/objects/pool.hpp"

namespace gpumock::cuda {

Memory::Memory(const core::Kind& kind, Location location, size_t size, Context& context)
    : cuda_hip::Memory(kind, location, size, context.device(), context), context_(&context) {
  synchronizes_memops = location == Location::managed;
}

Memory::Memory(const core::Kind& kind, size_t size, Pool& pool)
    : cuda_hip::Memory(kind, size, pool) {}

Memory::Memory(size_t size)
    : cuda_hip::Memory(memory_kinds.address_range, Location::device, size, *devices().front(),
                       *devices().front()) {}

Pool* Memory::pool() const { return static_cast<Pool*>(cuda_hip::Memory::pool()); }

bool Memory::is_reachable_from(const core::Object& context) const {
  if (context.identity().kind != &Context::kind) return false;
  const auto& user = static_cast<const Context&>(context);
  // Each mapping has rights of its own.
  if (is(memory_kinds.address_range)) return true;
  // A graph's node names the devices that may use its memory, and that is not kept.
  if (location() != Location::device || &device() == &user.device() || allocating_graph != 0)
    return true;
  if (!pool()) return user.state.peers.contains(context_->state.id);
  const auto access = pool()->peer_access.find(user.device().ordinal());
  return access != pool()->peer_access.end() && access->second != 0;
}

PageHeap& Memory::pages() const {
  return is(memory_kinds.variable) ? context_->variable_pages : context_->allocation_pages;
}

Result<> Memory::take_from_device() {
  place_in_pages_ = TRY(pages().take(size()));
  return {};
}

void Memory::return_to_device() { pages().give_back(place_in_pages_, size()); }

Memory* find_memory(CUdeviceptr address) {
  return static_cast<Memory*>(cuda_hip::find_memory(driver, as_host(address)));
}

Result<Memory&> lookup_memory_for_free(CUdeviceptr address,
                                       std::initializer_list<const core::Kind*> kinds,
                                       const Role& role) {
  return static_cast<Memory&>(
      TRY(core::lookup_for_free(as_host(address), kinds, CUDA_ERROR_INVALID_VALUE, role)));
}

Result<Operand> resolve_device(CUdeviceptr address, size_t size, bool for_graph, const char* role) {
  return Operand{TRY(cuda_hip::resolve(driver, {role, as_host(address), true}, {size}, for_graph))};
}

}  // namespace gpumock::cuda
