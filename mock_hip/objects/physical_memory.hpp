#pragma once

#include "cuda_hip/virtual_memory.hpp"
#include "mock_hip/objects/memory.hpp"

namespace gpumock::hip {

inline constexpr cuda_hip::VirtualMemory virtual_memory{driver, memory_kinds, 4096};

class PhysicalMemory : public cuda_hip::PhysicalMemory {
 public:
  KNOWN_BY(hipMemGenericAllocationHandle_t, "released", "handle", hipErrorInvalidValue);

  // `bytes` is a size, or the pages that another process has exported.
  template <typename Bytes>
  PhysicalMemory(Bytes bytes, Device& device, const v6::AllocationProperties& its_properties)
      : cuda_hip::PhysicalMemory(kind, std::move(bytes), device, /*is_on_host=*/false),
        properties(its_properties) {}

  const v6::AllocationProperties properties;
};

}  // namespace gpumock::hip
