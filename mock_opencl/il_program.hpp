// Programs made from SPIR-V.
#pragma once

#include "mock_opencl/compiler/compiler.hpp"
#include "mock_opencl/program.hpp"

namespace gpumock::opencl {

// Gives a compiled object, with the specialization constants as they are now.
compiler::Outcome compile_il(const Program& program, const std::string& options);

}  // namespace gpumock::opencl
