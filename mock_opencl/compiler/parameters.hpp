// Describes a kernel's parameter as clSetKernelArg and clGetKernelArgInfo need it.
#pragma once

#include "mock_opencl/compiler/module.hpp"
#include "mock_opencl/compiler/translation_unit.hpp"

namespace gpumock::opencl::compiler {

Parameter read_parameter(const TranslationUnit& unit, CXCursor declaration);

// Whether an object of this type is in the __local address space.
bool is_in_local_memory(const Libclang& clang, CXType type);

}  // namespace gpumock::opencl::compiler
