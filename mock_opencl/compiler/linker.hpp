// Resolves the symbols of modules against each other.
#pragma once

#include <span>

#include "mock_opencl/compiler/compiler.hpp"

namespace gpumock::opencl::compiler {

// `kind` is a library, which may leave symbols undefined, or an executable.
Outcome link_modules(std::span<const Module> inputs, ModuleKind kind);

}  // namespace gpumock::opencl::compiler
