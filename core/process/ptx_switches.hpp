// CUDA kernels run from their PTX, which compilers drop once they know the device.
#pragma once

#include "core/config/options.hpp"

namespace gpumock::core {

// Sets the variables under which CuPy and nvcc keep it, in this process and in what it starts.
void ask_compilers_for_ptx(const Options& options);

}  // namespace gpumock::core
