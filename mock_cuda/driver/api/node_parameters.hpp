// Between a node's work and the parameters that describe it. The typed calls all go through the
// generic struct, so each rule is written once.
#pragma once

#include "mock_cuda/driver/objects/graph.hpp"

namespace gpumock::cuda {

CUgraphNodeType node_type_of(WorkType type);

// For a node of `graph`. An allocation's address is written back into `parameters`.
Result<core::Work> work_from(Graph& graph, CUgraphNodeParams& parameters);
// For a node that exists: the type must be its own, and a kernel keeps its attributes.
Result<core::Work> work_to_replace(const Node& node, const core::Work& old_work,
                                   CUgraphNodeParams& parameters);

// The application's own, whose unused bytes must be 0.
Result<CUgraphNodeParams&> checked_generic(CUgraphNodeParams* parameters);

}  // namespace gpumock::cuda
