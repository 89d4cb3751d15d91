// From the application's pointers to SVM and USM allocations.
#pragma once

#include "core/sim/command.hpp"
#include "mock_opencl/objects/allocation.hpp"
#include "mock_opencl/objects/queue.hpp"

namespace gpumock::opencl {

// For a transfer that takes any memory which the driver can reach.
Result<core::Place> resolve_reachable(const void* pointer, size_t size, cl_int code,
                                      const Role& role);
// The live allocation of this context that holds all `size` bytes at `pointer`.
Result<Allocation&> lookup_allocation(const Context& context, const void* pointer, size_t size,
                                      cl_int code, const Role& role);
Result<Allocation&> lookup_allocation_for_free(const Context& context, const void* pointer,
                                               std::initializer_list<const core::Kind*> kinds,
                                               const Role& role);

Result<> require_context(const Allocation& allocation, const Context& context, const Role& role);
// Copies apart, only its own device may touch device USM.
Result<> require_access(const Allocation& allocation, const Device& device, cl_int code,
                        const Role& role);

// For SVM, USM and the application's own memory.
Result<core::Command> copy_pointer_command(const Queue& queue, void* destination,
                                           const void* source, size_t size);
Result<core::Command> fill_pointer_command(const Queue& queue, void* pointer, const Role& role,
                                           const void* pattern, size_t pattern_size, size_t size);

Result<> require_svm_support(const Context& context);

inline constexpr const char* usm_extension = "cl_intel_unified_shared_memory";

// Fails with CL_INVALID_OPERATION unless the context's devices have that kind of memory.
Result<> require_usm_support(const Context& context, const core::Kind& kind);
Result<> require_usm_support(const Context& context);

// For a pointer that a kernel is given. Null if it is in no allocation, which revision 1.1.0
// allows. The allocation may have been freed: that is a mistake only once the kernel is launched.
Result<Allocation*> lookup_kernel_pointer(const Context& context, const void* pointer, cl_int code,
                                          const Role& role);

}  // namespace gpumock::opencl
