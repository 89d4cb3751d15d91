#pragma once

#include "core/graphs/work.hpp"
#include "mock_cuda/cuda.hpp"

namespace gpumock::cuda {

// Its details are the CUDA_MEMSET_NODE_PARAMS.
Result<core::Work> memset_node_work(const CUDA_MEMSET_NODE_PARAMS& parameters);

}  // namespace gpumock::cuda
