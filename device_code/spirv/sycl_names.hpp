#pragma once

#include <string>

namespace gpumock::core::spirv {

// SYCL names a kernel by the mangled name of a type. This is that type; empty for other kernels.
std::string sycl_name_of(const std::string& kernel);

}  // namespace gpumock::core::spirv
