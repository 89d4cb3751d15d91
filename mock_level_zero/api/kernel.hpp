// A kernel's group size, which a launch can also give.
#pragma once

#include "mock_level_zero/objects/kernel.hpp"

namespace gpumock::level_zero {

Result<> set_group_size(Kernel& kernel, const device_code::Extents& size);

}  // namespace gpumock::level_zero
