// cl_intel_unified_shared_memory.
#pragma once

#include "mock_opencl/allocation.hpp"

namespace gpumock::opencl {

inline constexpr const char* usm_extension = "cl_intel_unified_shared_memory";

// Fails with CL_INVALID_OPERATION unless the context's devices have that kind of memory.
Result<> require_usm_support(const Context& context, const core::Kind& kind);
Result<> require_usm_support(const Context& context);

// For a pointer that a kernel is given. Null if it is in no allocation, which revision 1.1.0
// allows. The allocation may have been freed: that is a mistake only once the kernel is launched.
Result<Allocation*> lookup_kernel_pointer(const Context& context, const void* pointer, cl_int code,
                                          const Role& role);

}  // namespace gpumock::opencl
