// Making, copying and destroying graphs, and their edges.
#include "mock_cuda/driver/objects/graph.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/conditional_nodes.hpp"

namespace gpumock::cuda {
namespace {

using cuda_hip::as_links;
using cuda_hip::EdgeList;

// What this driver adds to a list of nodes: the edges' data, as long as the array of nodes.
Result<> give_edge_data(std::span<const Link> links, const CUgraphNode* nodes,
                        CUgraphEdgeData* data, size_t* count) {
  const size_t room = TRY(given(count, "the count"));
  REQUIRE_VALID(nodes || !data, "edgeData is given without an array for the nodes");
  if (!nodes) return {};
  REQUIRE_VALID(room > 0, "an array is given, but the count is 0");
  TRY(require_no_lost_edge_data(links, data != nullptr));
  if (!data) return {};
  TRY(given_array(data, room, "edgeData"));
  for (size_t i = 0; i < room; ++i) {
    data[i] = to_cuda(i < links.size() ? links[i].data : core::EdgeData{});
  }
  return {};
}

Result<> give_links(std::span<const Link> links, CUgraphNode* nodes, CUgraphEdgeData* data,
                    size_t* count) {
  TRY(give_edge_data(links, nodes, data, count));
  return cuda_hip::give_nodes(links, nodes, count);
}

Result<EdgeList> read_edges(const Graph& graph, const CUgraphNode* from, const CUgraphNode* to,
                            const CUgraphEdgeData* data, size_t count) {
  EdgeList edges;
  edges.from = TRY(read_links(graph, from, data, count));
  edges.to = TRY(read_links(graph, to, nullptr, count));
  return edges;
}

}  // namespace

Result<> graph_create(CUgraph* handle, unsigned flags) {
  TRY(given(handle, "phGraph"));
  REQUIRE_VALID(flags == 0, "flags is {}, but must be 0", flags);
  return give(handle, handle_of(Graph::create(graph_kinds)));
}

Result<> graph_destroy(CUgraph handle) {
  return cuda_hip::destroy_graph(TRY(lookup_graph.for_destroy(handle)));
}

Result<> graph_clone(CUgraph* clone, CUgraph handle) {
  TRY(given(clone, "phGraphClone"));
  Graph& graph = TRY(lookup_graph(handle, "originalGraph"));
  TRY(require_no_conditions(graph));
  TRY(require_no_memory_nodes(graph));
  return give(clone, handle_of(graph.clone()));
}

Result<> graph_node_find_in_clone(CUgraphNode* output, CUgraphNode original, CUgraph clone) {
  const Node& node = TRY(lookup_node(original, "hOriginalNode"));
  const Node* found = cuda_hip::find_in_clone(node, TRY(lookup_graph(clone, "hClonedGraph")));
  TRY(give(output, found ? handle_of(*found) : nullptr));
  return found ? Result<>{} : Failure{CUDA_ERROR_INVALID_VALUE};
}

Result<> graph_destroy_node(CUgraphNode handle) {
  return cuda_hip::destroy_node(TRY(lookup_node.for_destroy(handle)));
}

Result<> graph_get_nodes(CUgraph handle, CUgraphNode* nodes, size_t* count) {
  return give_links(as_links(TRY(lookup_graph(handle)).nodes()), nodes, nullptr, count);
}

Result<> graph_get_root_nodes(CUgraph handle, CUgraphNode* nodes, size_t* count) {
  return give_links(as_links(TRY(lookup_graph(handle)).roots()), nodes, nullptr, count);
}

Result<> graph_node_get_dependencies(CUgraphNode handle, CUgraphNode* nodes, CUgraphEdgeData* data,
                                     size_t* count) {
  return give_links(TRY(lookup_node(handle)).dependencies(), nodes, data, count);
}

Result<> graph_node_get_dependent_nodes(CUgraphNode handle, CUgraphNode* nodes,
                                        CUgraphEdgeData* data, size_t* count) {
  return give_links(TRY(lookup_node(handle)).dependents(), nodes, data, count);
}

Result<> graph_get_edges(CUgraph handle, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
                         size_t* count) {
  const EdgeList edges = cuda_hip::edges_of(TRY(lookup_graph(handle)));
  TRY(give_edge_data(edges.from, from, data, count));
  return cuda_hip::give_edges(edges, from, to, count);
}

Result<> graph_add_dependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* data, size_t count) {
  Graph& graph = TRY(lookup_graph(handle));
  const EdgeList edges = TRY(read_edges(graph, from, to, data, count));
  for (size_t i = 0; i < count; ++i) TRY(check_edge(edges.from[i], edges.to[i].node->work.type));
  return cuda_hip::add_edges(graph, edges);
}

Result<> graph_remove_dependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* /*data*/, size_t count) {
  Graph& graph = TRY(lookup_graph(handle));
  return cuda_hip::remove_edges(graph, TRY(read_edges(graph, from, to, nullptr, count)));
}

}  // namespace gpumock::cuda
