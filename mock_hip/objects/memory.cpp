#include "mock_hip/objects/memory.hpp"

namespace gpumock::hip {

Result<Memory&> allocate(const core::Kind& kind, Location location, size_t size, Device& device,
                         size_t alignment) {
  return cuda_hip::allocate_memory(new Memory(kind, location, size, device, device), alignment);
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
