// A launch's arguments: read in either form.
#pragma once

#include "cuda_hip/kernel_arguments.hpp"
#include "mock_cuda/driver/objects/function.hpp"

namespace gpumock::cuda {

using cuda_hip::ArgumentsPointer;

// `too_long` is the code for a buffer that is larger than the parameters.
Result<ArgumentsPointer> pack_arguments(const Function& function, void** parameters, void** extra,
                                        CUresult too_long);

}  // namespace gpumock::cuda
