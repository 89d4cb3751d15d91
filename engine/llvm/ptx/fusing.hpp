// Which products a driver's compiler fuses into sums, as seen on a GPU: those whose every use is a
// sum before the next label or branch. Neither may state a rounding mode, and both must flush
// alike.
#pragma once

#include "device_code/cuda/ptx/syntax.hpp"
#include "engine/llvm/kernel_function.hpp"

namespace gpumock::engine::ir::ptx {

struct Fusion {
  const device_code::cuda::ptx::Instruction* product = nullptr;
  std::size_t operand = 0;  // of the sum
  bool is_negated = false;  // on its way there
};

// By the sum.
using Fusions = DenseMap<const device_code::cuda::ptx::Instruction*, Fusion>;

Fusions find_fusions(const device_code::cuda::ptx::Function& function);

}  // namespace gpumock::engine::ir::ptx
