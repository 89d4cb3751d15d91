// The kinds of memory that the runtime knows by address, and pools.
#pragma once

#include "cuda_hip/memory_kinds.hpp"
#include "cuda_hip/pool.hpp"
#include "mock_hip/objects/device.hpp"

namespace gpumock::hip {

using cuda_hip::Location;
using cuda_hip::Memory;

inline constexpr cuda_hip::MemoryKinds memory_kinds;

class Pool : public cuda_hip::Pool {
 public:
  KNOWN_BY(hipMemPool_t, "destroyed", "mem_pool", hipErrorInvalidValue);

  explicit Pool(Device& device, size_t max_size = 0)
      : cuda_hip::Pool(kind, device, Location::device, max_size) {
    add_parent(device);
  }

  std::map<const Device*, hipMemAccessFlags> peer_access;
  bool is_exportable = false;
};

Pool& default_pool(Device& device);
// Not one that the application can name. It shrinks only when it is told to.
Pool& graph_pool(Device& device);
Result<Device&> device_at(const hipMemLocation& location);

// All that this runtime allocates or registers.
class OwnMemory : public Memory {
 public:
  using Memory::Memory;

  bool is_reachable_from(const core::Object& context) const override;
};

Result<Memory&> allocate(const core::Kind& kind, Location location, size_t size, Device& device,
                         size_t alignment = 1);
// HIP's calls that free do not mind which call allocated.
Result<Memory&> lookup_memory_for_free(const void* pointer, const Role& role);
// Waits for the memory's device first.
Result<> wait_and_free(Memory& memory);

}  // namespace gpumock::hip
