// The front end for HIP: from what clang makes for an AMD GPU to a module of the engine's.
#pragma once

#include <span>

#include "engine/llvm/kernel_function.hpp"
#include "engine/module.hpp"

namespace gpumock::engine::ir::amdgpu {

// Links the parts. The log of a failure is a reason that follows "because".
Built translate_module(std::span<const std::string_view> bitcodes);

// What can be done only once a kernel is one function. It leaves those of other languages alone.
void finish_kernel(KernelFunction& kernel);

}  // namespace gpumock::engine::ir::amdgpu
