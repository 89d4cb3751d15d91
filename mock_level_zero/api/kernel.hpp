// The settings of a kernel, which a launch can also give.
#pragma once

#include "mock_level_zero/objects/kernel.hpp"

namespace gpumock::level_zero {

Result<> set_group_size(Kernel& kernel, const device_code::Extents& size);
Result<> set_argument(Kernel& kernel, size_t index, size_t size, const void* value);

}  // namespace gpumock::level_zero
