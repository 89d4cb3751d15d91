#include "mock_hip/objects/memory.hpp"

namespace gpumock::hip {
namespace {

Pool& drivers_pool(Pool*& pool, Device& device) {
  if (!pool) (pool = &create<Pool>(device))->make_driver_owned();
  return *pool;
}

}  // namespace

Pool& default_pool(Device& device) { return drivers_pool(device.default_pool, device); }

Pool& graph_pool(Device& device) {
  Pool& pool = drivers_pool(device.graph_pool, device);
  pool.release_threshold = SIZE_MAX;
  return pool;
}

Result<Device&> device_at(const hipMemLocation& location) {
  TRY(require_between("location.type", number(location.type), hipMemLocationTypeDevice,
                      hipMemLocationTypeDevice));
  return lookup_device(location.id, hipErrorInvalidValue);
}

bool OwnMemory::is_reachable_from(const core::Object& context) const {
  if (context.identity().kind != &Device::kind) return false;
  const auto& user = static_cast<const Device&>(context);
  const auto& owner = static_cast<const Device&>(device());
  // Each mapping has rights of its own.
  if (is(memory_kinds.address_range)) return true;
  // A graph's node names the devices that may use its memory, and that is not kept.
  if (location() != Location::device || &owner == &user || allocating_graph != 0) return true;
  return user.enabled_peers.contains(&owner) ||
         (pool() && static_cast<const Pool*>(pool())->peer_access.contains(&user));
}

Result<Memory&> allocate(const core::Kind& kind, Location location, size_t size, Device& device,
                         size_t alignment) {
  return cuda_hip::allocate_memory<Memory>(new OwnMemory(kind, location, size, device, device),
                                           alignment);
}

Result<Memory&> lookup_memory_for_free(const void* pointer, const Role& role) {
  return static_cast<Memory&>(
      TRY(core::lookup_for_free(pointer,
                                {&memory_kinds.device, &memory_kinds.managed, &memory_kinds.pinned,
                                 &memory_kinds.pool, &memory_kinds.graph},
                                hipErrorInvalidValue, role)));
}

Result<> wait_and_free(Memory& memory) {
  auto& device = static_cast<Device&>(memory.device());
  return cuda_hip::free_after([&] { return device.await_work(); }, memory);
}

}  // namespace gpumock::hip
