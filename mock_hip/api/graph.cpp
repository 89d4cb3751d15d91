// Making, copying, reading and destroying graphs, and their edges.
#include "mock_hip/objects/graph.hpp"

#include "cuda_hip/ordered_memory.hpp"
#include "mock_hip/abi/entry_points.hpp"

namespace gpumock::hip {
namespace {

using EdgeChange = Result<> (*)(Graph&, const cuda_hip::EdgeList&);

Result<> change_edges(EdgeChange change, hipGraph_t handle, const hipGraphNode_t* from,
                      const hipGraphNode_t* to, size_t count) {
  Graph& graph = TRY(lookup_graph(handle));
  cuda_hip::EdgeList edges;
  edges.from = TRY(cuda_hip::read_nodes(graph, from, count));
  edges.to = TRY(cuda_hip::read_nodes(graph, to, count));
  return change(graph, edges);
}

// The first eight types are in the same order in core and in both versions.
int node_type_of(WorkType type) {
  static_assert(static_cast<int>(WorkType::record_event) == v6::event_record_node &&
                hipGraphNodeTypeEventRecord - hipGraphNodeTypeKernel == v6::event_record_node);
  if (type == WorkType::allocate) return v6::alloc_node;
  if (type == WorkType::free) return v6::free_node;
  return static_cast<int>(type) + (is_hip_6() ? 0 : hipGraphNodeTypeKernel);
}

}  // namespace

Result<> graph_create(hipGraph_t* handle, unsigned flags) {
  TRY(given(handle, "pGraph"));
  REQUIRE_VALID(flags == 0, "flags is {}, but must be 0", flags);
  return give(handle, graph_handle(Graph::create(graph_kinds)));
}

Result<> graph_destroy(hipGraph_t handle) {
  const hipError_t code = handle ? hipErrorIllegalState : hipErrorInvalidValue;
  return cuda_hip::destroy_graph(TRY(lookup_graph.for_destroy(handle, code)));
}

Result<> graph_clone(hipGraph_t* clone, hipGraph_t handle) {
  TRY(given(clone, "pGraphClone"));
  const Graph& graph = TRY(lookup_graph(handle, "originalGraph"));
  TRY(cuda_hip::require_no_memory_nodes(graph));
  return give(clone, graph_handle(graph.clone()));
}

Result<> graph_node_find_in_clone(hipGraphNode_t* output, hipGraphNode_t original,
                                  hipGraph_t clone) {
  const Node& node = TRY(lookup_node(original, "originalNode"));
  const Node* found = cuda_hip::find_in_clone(node, TRY(lookup_graph(clone, "clonedGraph")));
  return found ? give(output, node_handle(found)) : Failure{hipErrorInvalidValue};
}

Result<> graph_destroy_node(hipGraphNode_t handle) {
  return cuda_hip::destroy_node(TRY(lookup_node.for_destroy(handle)));
}

Result<> graph_node_get_type(hipGraphNode_t handle, hipGraphNodeType* type) {
  return give_as<int>(type, node_type_of(TRY(lookup_node(handle)).work.type));
}

Result<> graph_get_nodes(hipGraph_t handle, hipGraphNode_t* nodes, size_t* count) {
  return cuda_hip::give_nodes(cuda_hip::as_links(TRY(lookup_graph(handle)).nodes()), nodes, count);
}

Result<> graph_get_root_nodes(hipGraph_t handle, hipGraphNode_t* nodes, size_t* count) {
  std::vector<Node*> roots = TRY(lookup_graph(handle)).nodes();
  std::erase_if(roots, [](const Node* node) { return !node->dependencies().empty(); });
  return cuda_hip::give_nodes(cuda_hip::as_links(roots), nodes, count);
}

Result<> graph_node_get_dependencies(hipGraphNode_t handle, hipGraphNode_t* nodes, size_t* count) {
  return cuda_hip::give_nodes(TRY(lookup_node(handle)).dependencies(), nodes, count);
}

Result<> graph_node_get_dependent_nodes(hipGraphNode_t handle, hipGraphNode_t* nodes,
                                        size_t* count) {
  return cuda_hip::give_nodes(TRY(lookup_node(handle)).dependents(), nodes, count);
}

Result<> graph_get_edges(hipGraph_t handle, hipGraphNode_t* from, hipGraphNode_t* to,
                         size_t* count) {
  return cuda_hip::give_edges(cuda_hip::edges_of(TRY(lookup_graph(handle))), from, to, count);
}

Result<> graph_add_dependencies(hipGraph_t handle, const hipGraphNode_t* from,
                                const hipGraphNode_t* to, size_t count) {
  return change_edges(cuda_hip::add_edges, handle, from, to, count);
}

Result<> graph_remove_dependencies(hipGraph_t handle, const hipGraphNode_t* from,
                                   const hipGraphNode_t* to, size_t count) {
  return change_edges(cuda_hip::remove_edges, handle, from, to, count);
}

}  // namespace gpumock::hip
