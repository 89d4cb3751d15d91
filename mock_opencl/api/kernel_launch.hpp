#pragma once

#include "mock_opencl/objects/kernel.hpp"
#include "mock_opencl/objects/queue.hpp"

namespace gpumock::opencl {

Result<Kernel&> lookup_kernel_for(const Queue& queue, cl_kernel handle);
// With the arguments that the kernel has now. For an empty range, it does nothing.
Result<core::Command> launch_command(const Kernel& kernel, const Device& device, cl_uint dimensions,
                                     const size_t* offset, const size_t* global,
                                     const size_t* local);

}  // namespace gpumock::opencl
