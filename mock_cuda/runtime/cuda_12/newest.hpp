// The runtime of CUDA 13, to which every call is passed.
#pragma once

#include "mock_cuda/runtime/abi/for_cuda_12.hpp"

namespace gpumock::cudart::cuda_12 {

const RuntimeInterface& newest();

}  // namespace gpumock::cudart::cuda_12
