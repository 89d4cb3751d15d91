// Coarse-grained shared virtual memory.
#pragma once

#include "mock_opencl/allocation.hpp"

namespace gpumock::opencl {

Result<> require_svm_support(const Context& context);

}  // namespace gpumock::opencl
