// The kernels and variables that a program compiled as HIP registers before main.
#pragma once

#include "mock_hip/objects/module.hpp"

namespace gpumock::hip {

bool is_registered_function(const void* host_function);
// The first use on a device loads the code for it, and releases the lock meanwhile.
Result<Function&> registered_function(const void* host_function, Device& device);
// On the current device.
Result<Memory&> registered_variable(const void* host_variable);

}  // namespace gpumock::hip
