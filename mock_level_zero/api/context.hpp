// Looking up a device of a context.
#pragma once

#include "mock_level_zero/objects/context.hpp"

namespace gpumock::level_zero {

// Fails with wrong-context unless the context includes the device.
Result<Device&> lookup_device_of(const Context& context, ze_device_handle_t handle,
                                 const Role& role = Device::role);

}  // namespace gpumock::level_zero
