#pragma once

#include "core/streams/work.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

// Its details are the CUDA_HOST_NODE_PARAMS.
Result<core::Work> host_work(const CUDA_HOST_NODE_PARAMS& parameters);

}  // namespace gpumock::cuda
