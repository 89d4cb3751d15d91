// Checks that buffers, images, SVM and USM share.
#pragma once

#include "mock_opencl/objects/memory.hpp"

namespace gpumock::opencl {

inline constexpr cl_mem_flags kernel_access_flags =
    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
inline constexpr cl_mem_flags host_access_flags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags host_pointer_flags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

Result<> check_allocation_size(const Context& context, size_t size);
// Checks the flags of a new memory object against each other.
Result<> check_memory_flags(cl_mem_flags flags);
// Checks that a host pointer comes with a flag that takes one, and resolves its `size` bytes.
Result<core::Place> check_host_pointer(cl_mem_flags flags, void* pointer, size_t size);
// The flags of an object that shares the bytes of `parent`, with what it inherits.
Result<cl_mem_flags> derive_flags(cl_mem_flags flags, const Memory& parent);
Result<> check_host_access(const Memory& memory, bool reads, bool writes);
Result<> check_map_flags(cl_map_flags flags);
Result<> check_migration_flags(cl_mem_migration_flags flags);
// Whether a list was given. OpenCL 3.0 defines no property for it to hold.
Result<bool> check_memory_properties(const cl_mem_properties* properties);

}  // namespace gpumock::opencl
