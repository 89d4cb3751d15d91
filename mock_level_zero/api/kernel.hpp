// Changes to a kernel's settings, which a launch or an update of one can also make.
#pragma once

#include "mock_level_zero/objects/kernel.hpp"

namespace gpumock::level_zero {

Result<> set_group_size(const Kernel& kernel, LaunchSettings& settings,
                        const device_code::Extents& size);
Result<> set_argument(const Kernel& kernel, LaunchSettings& settings, uint32_t index, size_t size,
                      const void* value);

}  // namespace gpumock::level_zero
