// From PTX to bitcode, by the public manual of the PTX ISA.
#pragma once

#include <span>

#include "device_code/cuda/ptx/syntax.hpp"
#include "engine/module.hpp"

namespace gpumock::engine::ir::ptx {

// The first is the kernel. The log of a failure is a reason that follows "because".
Built translate_kernel(std::span<const device_code::cuda::ptx::Definition> definitions);

}  // namespace gpumock::engine::ir::ptx
