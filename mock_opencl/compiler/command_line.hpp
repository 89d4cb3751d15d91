// Turns a device's abilities and a program's options into clang's arguments.
#pragma once

#include <string>
#include <vector>

#include "mock_opencl/compiler/compiler.hpp"
#include "mock_opencl/compiler/options.hpp"

namespace gpumock::opencl::compiler {

// `options.language_version` must be set.
std::vector<std::string> clang_arguments(const Options& options, const Target& target);

// Names a feature that the target has without one that it builds on; empty if there is none.
// clang refuses such a target, and libclang does not pass on why.
std::string feature_conflict(const Target& target, unsigned language_version);

// A header that the arguments include, so it must be among the embedded ones.
Header extension_prelude(const Target& target);

}  // namespace gpumock::opencl::compiler
