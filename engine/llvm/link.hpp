// Makes one module of what front ends have given.
#pragma once

#include <span>

#include "device_code/spirv/plain_module.hpp"
#include "engine/module.hpp"

namespace gpumock::engine::ir {

Built link_modules(std::span<const std::string_view> bitcodes,
                   std::span<const device_code::spirv::InlinedLines> lines);

}  // namespace gpumock::engine::ir
