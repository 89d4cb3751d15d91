// What both the core API and Sysman say of a device.
#pragma once

#include "mock_level_zero/objects/device.hpp"

namespace gpumock::level_zero {

ze_device_properties_t properties_of(const Device& device);
uint32_t pci_bus_of(Device& device);

}  // namespace gpumock::level_zero
