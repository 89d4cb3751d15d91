// Conditional nodes, and the handles by which kernels steer them.
#pragma once

#include "mock_cuda/driver/objects/graph.hpp"

namespace gpumock::cuda {

// The node still needs its bodies.
Result<core::Work> conditional_work(Graph& graph, const CUDA_CONDITIONAL_NODE_PARAMS& parameters);
// For cloning it, or moving it into another graph.
Result<> require_no_conditions(Graph& graph);
// For instantiating it. It fills in the result and the node of a failure.
Result<> check_conditional_nodes(const Graph& graph, CUDA_GRAPH_INSTANTIATE_PARAMS& parameters);

}  // namespace gpumock::cuda
