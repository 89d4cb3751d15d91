// Which of the machine's devices a process sees, by CUDA_VISIBLE_DEVICES.
#pragma once

#include <vector>

#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

// Their indices in the machine, in the order of their ordinals. Fails if there is none, as cuInit
// does.
Result<std::vector<unsigned>> read_visible_devices();

}  // namespace gpumock::cuda
