// Checks that the calls which make and build programs share.
#pragma once

#include "mock_opencl/objects/program.hpp"

namespace gpumock::opencl {

Result<> require_compiler(const Context& context);

// The devices that a call names, or all of `available`, which are those of `owner`.
Result<std::vector<Device*>> select_devices(const core::Object& owner,
                                            const std::vector<Device*>& available, cl_uint count,
                                            const cl_device_id* handles);

}  // namespace gpumock::opencl
