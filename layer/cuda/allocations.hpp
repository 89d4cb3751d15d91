// CUDA's memory, by its addresses.
#pragma once

#include "layer/cuda/call.hpp"

namespace gpumock::layer::cuda {

inline const void* as_pointer(const void* address) { return address; }
inline const void* as_pointer(CUdeviceptr address) {
  return reinterpret_cast<const void*>(address);
}

// Whether the driver or the host has anything there now. Releases the lock meanwhile.
bool is_valid_address(const void* address);

// Live, or freed and not given out again since; else null. May release the lock meanwhile.
Ref<Memory> memory_at(const void* address);

// For one that is not in the ledger. Releases the lock meanwhile.
Location location_of(const void* address);

// Whether it may lie in pinned or managed memory. It is far quicker than a look-up.
bool may_be_host_visible(const void* address);
bool has_host_visible_memory();

}  // namespace gpumock::layer::cuda
