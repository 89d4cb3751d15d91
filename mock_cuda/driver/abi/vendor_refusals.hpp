// What runs in place of the first calls of NVIDIA's other libraries.
#pragma once

#include <string>

#include "device_code/cuda/vendor_libraries.hpp"

namespace gpumock::cuda {

// Why it cannot run, and what its user can do.
std::string explain_missing_library(const device_code::VendorLibrary& library);

}  // namespace gpumock::cuda
