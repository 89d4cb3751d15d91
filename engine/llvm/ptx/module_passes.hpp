// What is done to a kernel's functions once they are translated and their registers are values.
#pragma once

#include "engine/llvm/kernel_function.hpp"

namespace gpumock::engine::ir::ptx {

// float (float): the result of arithmetic, which on a GPU is one and the same NaN if it is any.
inline constexpr const char* result_marker = "gpumock.ptx.result";

// Puts that NaN in only where the bits of a result can be seen.
void settle_nans(Function& function);
// Has it ask for the thread's place in the grid wherever it computes that.
void find_global_ids(Function& function);
// In each loop where a warp's lanes come together, they also do at the end of each iteration.
void converge_after_iterations(Function& function);
// Makes a loop with a stack of each set of functions that call each other, so that all can be
// inlined.
void remove_recursion(llvm::Module& module);

}  // namespace gpumock::engine::ir::ptx
