// From a kernel in a module to object code for this processor.
#pragma once

#include <string>

#include "engine/plan.hpp"

namespace gpumock::engine::ir {

const std::string& host_description();
CompiledKernel compile_kernel(const KernelRequest& request);

}  // namespace gpumock::engine::ir
