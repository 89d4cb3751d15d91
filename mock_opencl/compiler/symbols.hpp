// What a compiled object offers to the linker, and what it needs from others.
#pragma once

#include "mock_opencl/compiler/module.hpp"
#include "mock_opencl/compiler/translation_unit.hpp"

namespace gpumock::opencl::compiler {

// Fills the module's three lists of symbols, each sorted. The unit must have no errors.
void read_symbols(const TranslationUnit& unit, Module& module);

}  // namespace gpumock::opencl::compiler
