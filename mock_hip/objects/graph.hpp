// Graphs, their nodes and their instances as handles. The graph itself is core's.
#pragma once

#include "cuda_hip/graph_lookup.hpp"
#include "cuda_hip/user_object.hpp"
#include "mock_hip/hip.hpp"

namespace gpumock::hip {

using core::Graph;
using core::Node;
using core::WorkType;

inline constexpr core::GraphKinds graph_kinds{{"hipGraph_t", "destroyed"},
                                              {"hipGraphNode_t", "destroyed"}};

// HIP ignores a stale handle, and a release of too many references.
inline constexpr cuda_hip::UserObjects user_objects{{"hipUserObject_t"}, hipSuccess};

class GraphExec : public core::Executable {
 public:
  KNOWN_BY(hipGraphExec_t, "destroyed", "graphExec", hipErrorInvalidValue);

  GraphExec(Graph& graph, bool frees_automatically)
      : Executable(kind, graph), frees_automatically(frees_automatically) {}

  const bool frees_automatically;
};

inline hipGraph_t graph_handle(const Graph& graph) {
  return static_cast<hipGraph_t>(const_cast<void*>(graph.address()));
}
inline hipGraphNode_t node_handle(const Node* node) {
  return node ? static_cast<hipGraphNode_t>(const_cast<void*>(node->address())) : nullptr;
}

inline constexpr cuda_hip::GraphLookup<hipGraph_t> lookup_graph{graph_kinds.graph, "graph"};
inline constexpr cuda_hip::NodeLookup<hipGraphNode_t> lookup_node{{graph_kinds.node, "node"}};

}  // namespace gpumock::hip
