// Graphs and their nodes as handles. The graph itself is core's.
#pragma once

#include "cuda_hip/graph_lookup.hpp"
#include "cuda_hip/ordered_memory.hpp"
#include "cuda_hip/user_object.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

using core::Graph;
using core::Link;
using core::Node;
using core::WorkType;
using cuda_hip::require_no_memory_nodes;
using cuda_hip::require_not_being_captured;

inline constexpr core::GraphKinds graph_kinds{{"CUgraph", "destroyed"},
                                              {"CUgraphNode", "destroyed"}};

inline constexpr cuda_hip::UserObjects user_objects{{"CUuserObject"}, CUDA_ERROR_INVALID_VALUE};

inline CUgraph handle_of(const Graph& graph) {
  return static_cast<CUgraph>(const_cast<void*>(graph.address()));
}
inline CUgraphNode handle_of(const Node& node) {
  return static_cast<CUgraphNode>(const_cast<void*>(node.address()));
}

inline constexpr cuda_hip::GraphLookup<CUgraph> lookup_graph{graph_kinds.graph, "hGraph"};
inline constexpr cuda_hip::NodeLookup<CUgraphNode> lookup_node{{graph_kinds.node, "hNode"}};

// Searches its children too.
template <typename Predicate>
const Node* find_node(const Graph& graph, Predicate matches) {
  for (const Node* node : graph.nodes()) {
    if (matches(*node)) return node;
    if (const Node* found = node->child() ? find_node(*node->child(), matches) : nullptr)
      return found;
  }
  return nullptr;
}

// Nodes of `graph`, with their edge data if there is any.
Result<std::vector<core::Link>> read_links(const Graph& graph, const CUgraphNode* handles,
                                           const CUgraphEdgeData* data, size_t count);
Result<> check_edge(const core::Link& from, WorkType to);
CUgraphEdgeData to_cuda(core::EdgeData data);
Result<> require_no_lost_edge_data(std::span<const core::Link> links, bool data_is_asked_for);

}  // namespace gpumock::cuda
