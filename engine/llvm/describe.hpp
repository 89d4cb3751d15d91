// What the host knows of a module, read from its bitcode.
#pragma once

#include <llvm/IR/Module.h>

#include "device_code/module_interface.hpp"

namespace gpumock::engine::ir {

// Throws Unrunnable.
device_code::ModuleInterface describe_module(const llvm::Module& module);

}  // namespace gpumock::engine::ir
