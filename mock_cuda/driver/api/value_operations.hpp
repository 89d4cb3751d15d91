// Batches of operations that write a word, or wait until one has a value.
#pragma once

#include <memory>
#include <vector>

#include "core/streams/work.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

struct ValueOperations {
  CUcontext context = nullptr;
  // Shared, so that the array which the application is given stays where it is.
  std::shared_ptr<std::vector<CUstreamBatchMemOpParams>> list;
};

// Its details are ValueOperations.
Result<core::Work> value_work(const CUDA_BATCH_MEM_OP_NODE_PARAMS_v2& parameters, bool for_graph);

}  // namespace gpumock::cuda
