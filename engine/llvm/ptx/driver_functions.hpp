// The functions that a module calls but does not define: the C library's, and the device runtime's.
#pragma once

#include "engine/llvm/ptx/step.hpp"

namespace gpumock::engine::ir::ptx {

// Reads the call's next argument, as an integer of so many bits.
using NextArgument = function_ref<Value*(unsigned bits)>;

// Returns the result, which may be void. Refuses the kernel if there is no such function.
Value* call_driver_function(Step& step, const std::string& name, NextArgument next);

}  // namespace gpumock::engine::ir::ptx
