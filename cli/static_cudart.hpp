// nvcc links NVIDIA's runtime statically by default, and gpumock can redirect that only by its
// symbols.
#pragma once

#include <string>

#include "device_code/cuda/static_runtime.hpp"

namespace gpumock::cli {

device_code::StaticRuntime static_cudart_in(const std::string& path);

// Says what to do if the program's cannot be redirected. It still runs: it may use only the driver.
void warn_of_static_cudart(const std::string& program);

}  // namespace gpumock::cli
