// Turns a device's abilities and a program's options into clang's arguments.
#pragma once

#include <string>
#include <vector>

#include "mock_opencl/compiler/compiler.hpp"
#include "mock_opencl/compiler/options.hpp"

namespace gpumock::opencl::compiler {

// `options.language_version` must be set.
std::vector<std::string> clang_arguments(const Options& options, const Target& target);

}  // namespace gpumock::opencl::compiler
