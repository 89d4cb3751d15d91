#pragma once

#include "cuda_hip/virtual_memory.hpp"
#include "mock_cuda/driver/objects/memory.hpp"

namespace gpumock::cuda {

inline constexpr cuda_hip::VirtualMemory virtual_memory{driver, memory_kinds, size_t{2} << 20};

class PhysicalMemory : public cuda_hip::PhysicalMemory {
 public:
  static constexpr core::Kind kind{"CUmemGenericAllocationHandle", "released"};

  // `bytes` is a size, or the pages that another process has exported.
  template <typename Bytes>
  PhysicalMemory(Bytes bytes, Device& device, const CUmemAllocationProp& its_properties)
      : cuda_hip::PhysicalMemory(kind, std::move(bytes), device,
                                 its_properties.location.type != CU_MEM_LOCATION_TYPE_DEVICE),
        properties(its_properties) {}

  static PhysicalMemory& behind(const core::Mapping& mapping) {
    return static_cast<PhysicalMemory&>(mapping.physical());
  }

  const CUmemAllocationProp properties;
};

}  // namespace gpumock::cuda
