#pragma once

#include "core/streams/work.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

// Its details are the CUDA_MEMSET_NODE_PARAMS.
Result<core::Work> memset_node_work(const CUDA_MEMSET_NODE_PARAMS& parameters);

}  // namespace gpumock::cuda
