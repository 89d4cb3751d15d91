// Changing an instantiated graph: one node, or all from another graph.
#pragma once

#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

Result<> set_step(CUgraphExec exec_handle, CUgraphNode node_handle, CUgraphNodeParams parameters);

}  // namespace gpumock::cuda
