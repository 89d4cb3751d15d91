// What a step of a build gives.
#pragma once

#include "engine/module.hpp"

namespace gpumock::opencl::compiler {

using device_code::Access;
using device_code::ImageShape;
using device_code::KernelSignature;
using device_code::Parameter;
using device_code::ParameterKind;

enum class ModuleKind : std::uint8_t { object, library, executable };

struct Module : engine::Module {
  ModuleKind kind = ModuleKind::object;

  bool operator==(const Module&) const = default;
};

}  // namespace gpumock::opencl::compiler
