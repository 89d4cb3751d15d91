// The grid's barrier of cuda_device_runtime_api.h, which Numba calls. Its library has no PTX.
#pragma once

#include "device_code/cuda/merger.hpp"

namespace gpumock::device_code::cuda {

// Links it into a program that declares it.
void add_grid_barrier(Merger& program, const Target& target);

}  // namespace gpumock::device_code::cuda
