// The fake has no instruction set. Its native binary holds what the module was built from.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "device_code/spirv/module.hpp"

namespace gpumock::level_zero {

struct ModuleSource {
  std::vector<std::byte> spirv;
  std::vector<device_code::spirv::Specialization> constants;
};

std::vector<std::byte> write_native_binary(const std::vector<ModuleSource>& sources);
// Nothing if write_native_binary() did not write the bytes.
std::optional<std::vector<ModuleSource>> read_native_binary(std::span<const std::byte> bytes);

}  // namespace gpumock::level_zero
