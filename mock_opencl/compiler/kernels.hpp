// Finds the kernels that a program defines.
#pragma once

#include <vector>

#include "mock_opencl/compiler/module.hpp"
#include "mock_opencl/compiler/options.hpp"
#include "mock_opencl/compiler/translation_unit.hpp"

namespace gpumock::opencl::compiler {

// In the order of their definitions. The unit must have no errors.
std::vector<KernelSignature> read_kernels(const TranslationUnit& unit, const Options& options);

}  // namespace gpumock::opencl::compiler
