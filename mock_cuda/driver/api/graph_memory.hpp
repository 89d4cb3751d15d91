// Memory that a graph's nodes allocate and free. Its address exists from when the node is made;
// the memory, from a launch until it is freed.
#pragma once

#include <memory>
#include <vector>

#include "core/streams/plan.hpp"
#include "mock_cuda/driver/objects/memory.hpp"

namespace gpumock::cuda {

struct AllocationDetails {
  CUDA_MEM_ALLOC_NODE_PARAMS parameters{};
  std::shared_ptr<std::vector<CUmemAccessDesc>> accesses;
};

// Its details are AllocationDetails. Writes the address into `parameters`.
Result<core::Work> allocation_work(const core::Graph& graph,
                                   CUDA_MEM_ALLOC_NODE_PARAMS_v2& parameters);
Result<core::Work> free_work(const core::Graph& graph, CUdeviceptr address);

}  // namespace gpumock::cuda
