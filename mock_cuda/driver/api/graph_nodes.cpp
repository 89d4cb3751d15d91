// Adding nodes to a graph, and changing them.
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/node_parameters.hpp"

namespace gpumock::cuda {
namespace {

// A clone of the graph that the parameters name, or that graph itself if they move it.
Result<Graph&> take_child(const Graph& parent, const CUDA_CHILD_GRAPH_NODE_PARAMS& parameters) {
  Graph& child = TRY(lookup_graph(parameters.graph, "childGraph"));
  REQUIRE(!child.was_moved, CUDA_ERROR_NOT_SUPPORTED, "{} has been moved into a graph",
          child.describe());
  if (number(parameters.ownership) != CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE) {
    TRY(require_no_memory_nodes(child));
    return child.clone();
  }
  REQUIRE(!child.owner(), CUDA_ERROR_NOT_SUPPORTED, "{} is a child already", child.describe());
  REQUIRE_VALID(!child.contains(parent), "{} cannot be moved into itself", child.describe());
  TRY(require_not_being_captured(child));
  child.was_moved = true;
  return child;
}

Result<> add_node(CUgraphNode* output, CUgraph handle, const CUgraphNode* dependencies,
                  const CUgraphEdgeData* data, size_t count, CUgraphNodeParams& parameters) {
  TRY(given(output, "phGraphNode"));
  Graph& graph = TRY(lookup_graph(handle));
  const auto links = TRY(read_links(graph, dependencies, data, count));
  TRY(cuda_hip::require_distinct(links));
  for (const core::Link& link : links) {
    TRY(check_edge(
        link, parameters.type == CU_GRAPH_NODE_TYPE_KERNEL ? WorkType::kernel : WorkType::empty));
  }
  core::Work work = TRY(work_from(graph, parameters));
  Graph* child =
      work.type == WorkType::child_graph ? &TRY(take_child(graph, parameters.graph)) : nullptr;
  Node& node = graph.add_node(std::move(work), links);
  if (child) node.set_child(*child);
  return give(output, handle_of(node));
}

Result<> add_node(CUgraphNode* output, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                  CUgraphNodeParams parameters) {
  return add_node(output, graph, dependencies, nullptr, count, parameters);
}

Result<> set_node(CUgraphNode handle, CUgraphNodeParams parameters) {
  Node& node = TRY(lookup_node(handle));
  core::Work work = TRY(work_to_replace(node, node.work, parameters));
  if (node.child()) node.set_child(TRY(take_child(node.graph(), parameters.graph)));
  node.work = std::move(work);
  return {};
}

}  // namespace

Result<> graph_add_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                        const CUgraphEdgeData* data, size_t count, CUgraphNodeParams* parameters) {
  return add_node(node, graph, dependencies, data, count, TRY(checked_generic(parameters)));
}

Result<> graph_add_empty_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                              size_t count) {
  return add_node(node, graph, dependencies, count, {.type = CU_GRAPH_NODE_TYPE_EMPTY});
}

Result<> graph_add_kernel_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                               size_t count, const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return add_node(node, graph, dependencies, count, TRY(generic(parameters)));
}

// With unified addressing, the context of a copy or a memset makes no difference.

Result<> graph_add_memcpy_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                               size_t count, const CUDA_MEMCPY3D* parameters,
                               CUcontext /*context*/) {
  return add_node(node, graph, dependencies, count, TRY(generic(parameters)));
}

Result<> graph_add_memset_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                               size_t count, const CUDA_MEMSET_NODE_PARAMS* parameters,
                               CUcontext /*context*/) {
  return add_node(node, graph, dependencies, count, TRY(generic(parameters)));
}

Result<> graph_add_host_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                             size_t count, const CUDA_HOST_NODE_PARAMS* parameters) {
  return add_node(node, graph, dependencies, count, TRY(generic(parameters)));
}

Result<> graph_add_batch_mem_op_node(CUgraphNode* node, CUgraph graph,
                                     const CUgraphNode* dependencies, size_t count,
                                     const CUDA_BATCH_MEM_OP_NODE_PARAMS* parameters) {
  return add_node(node, graph, dependencies, count, TRY(generic(parameters)));
}

Result<> graph_add_child_graph_node(CUgraphNode* node, CUgraph graph,
                                    const CUgraphNode* dependencies, size_t count, CUgraph child) {
  return add_node(node, graph, dependencies, count, generic(child));
}

Result<> graph_add_event_record_node(CUgraphNode* node, CUgraph graph,
                                     const CUgraphNode* dependencies, size_t count, CUevent event) {
  return add_node(node, graph, dependencies, count,
                  generic(CU_GRAPH_NODE_TYPE_EVENT_RECORD, event));
}

Result<> graph_add_event_wait_node(CUgraphNode* node, CUgraph graph,
                                   const CUgraphNode* dependencies, size_t count, CUevent event) {
  return add_node(node, graph, dependencies, count, generic(CU_GRAPH_NODE_TYPE_WAIT_EVENT, event));
}

Result<> graph_add_mem_alloc_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                                  size_t count, CUDA_MEM_ALLOC_NODE_PARAMS* given_parameters) {
  auto& p = TRY(given(given_parameters, "nodeParams"));
  CUgraphNodeParams parameters{.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC};
  parameters.alloc = {p.poolProps, p.accessDescs, p.accessDescCount, p.bytesize};
  TRY(add_node(node, graph, dependencies, nullptr, count, parameters));
  p.dptr = parameters.alloc.dptr;
  return {};
}

Result<> graph_add_mem_free_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                                 size_t count, CUdeviceptr address) {
  CUgraphNodeParams parameters{.type = CU_GRAPH_NODE_TYPE_MEM_FREE};
  parameters.free = {address};
  return add_node(node, graph, dependencies, count, parameters);
}

Result<> graph_node_set_params(CUgraphNode node, CUgraphNodeParams* parameters) {
  return set_node(node, TRY(checked_generic(parameters)));
}

Result<> graph_kernel_node_set_params(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return set_node(node, TRY(generic(parameters)));
}

Result<> graph_memcpy_node_set_params(CUgraphNode node, const CUDA_MEMCPY3D* parameters) {
  return set_node(node, TRY(generic(parameters)));
}

Result<> graph_memset_node_set_params(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* parameters) {
  return set_node(node, TRY(generic(parameters)));
}

Result<> graph_host_node_set_params(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* parameters) {
  return set_node(node, TRY(generic(parameters)));
}

Result<> graph_batch_mem_op_node_set_params(CUgraphNode node,
                                            const CUDA_BATCH_MEM_OP_NODE_PARAMS* parameters) {
  return set_node(node, TRY(generic(parameters)));
}

Result<> graph_event_record_node_set_event(CUgraphNode node, CUevent event) {
  return set_node(node, generic(CU_GRAPH_NODE_TYPE_EVENT_RECORD, event));
}

Result<> graph_event_wait_node_set_event(CUgraphNode node, CUevent event) {
  return set_node(node, generic(CU_GRAPH_NODE_TYPE_WAIT_EVENT, event));
}

}  // namespace gpumock::cuda
