// Adding nodes to a graph, and changing them.
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/conditional_nodes.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/api/graph_update.hpp"
#include "mock_cuda/driver/api/node_parameters.hpp"

namespace gpumock::cuda {
namespace {

template <typename Member>
CUgraphNodeParams of_type(CUgraphNodeType type, Member CUgraphNodeParams::*member,
                          const Member& value) {
  CUgraphNodeParams parameters{.type = type};
  parameters.*member = value;
  return parameters;
}

Result<CUgraphNodeParams> generic(const CUDA_KERNEL_NODE_PARAMS* kernel) {
  const auto& p = TRY(given(kernel, "nodeParams"));
  return of_type(CU_GRAPH_NODE_TYPE_KERNEL, &CUgraphNodeParams::kernel,
                 {p.func, p.gridDimX, p.gridDimY, p.gridDimZ, p.blockDimX, p.blockDimY, p.blockDimZ,
                  p.sharedMemBytes, p.kernelParams, p.extra, p.kern, p.ctx});
}

Result<CUgraphNodeParams> generic(const CUDA_MEMCPY3D* copy) {
  const auto& p = TRY(given(copy, "copyParams"));
  return of_type(CU_GRAPH_NODE_TYPE_MEMCPY, &CUgraphNodeParams::memcpy, {.copyParams = p});
}

Result<CUgraphNodeParams> generic(const CUDA_MEMSET_NODE_PARAMS* memset) {
  TRY(refuse_forked_child(CUDA_ERROR_INVALID_VALUE));
  const auto& p = TRY(given(memset, "memsetParams"));
  return of_type(CU_GRAPH_NODE_TYPE_MEMSET, &CUgraphNodeParams::memset,
                 {p.dst, p.pitch, p.value, p.elementSize, p.width, p.height});
}

Result<CUgraphNodeParams> generic(const CUDA_HOST_NODE_PARAMS* host) {
  const auto& p = TRY(given(host, "nodeParams"));
  return of_type(CU_GRAPH_NODE_TYPE_HOST, &CUgraphNodeParams::host, {p.fn, p.userData});
}

Result<CUgraphNodeParams> generic(const CUDA_BATCH_MEM_OP_NODE_PARAMS* operations) {
  const auto& p = TRY(given(operations, "nodeParams"));
  return of_type(CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, &CUgraphNodeParams::memOp,
                 {p.ctx, p.count, p.paramArray, p.flags});
}

CUgraphNodeParams generic(CUgraph child) {
  return of_type(CU_GRAPH_NODE_TYPE_GRAPH, &CUgraphNodeParams::graph, {child});
}

CUgraphNodeParams generic(CUgraphNodeType record_or_wait, CUevent event) {
  return record_or_wait == CU_GRAPH_NODE_TYPE_WAIT_EVENT
             ? of_type(record_or_wait, &CUgraphNodeParams::eventWait, {event})
             : of_type(record_or_wait, &CUgraphNodeParams::eventRecord, {event});
}

// A clone of the graph that the parameters name, or that graph itself if they move it.
Result<Graph&> take_child(const Graph& parent, const CUDA_CHILD_GRAPH_NODE_PARAMS& parameters) {
  Graph& child = TRY(lookup_graph(parameters.graph, "childGraph"));
  REQUIRE(!child.was_moved, CUDA_ERROR_NOT_SUPPORTED, "{} has been moved into a graph",
          child.describe());
  TRY(require_no_conditions(child));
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
  if (const core::Branching* branching = node.work.branching()) {
    node.make_bodies(parameters.conditional.size);
    parameters.conditional.phGraph_out =
        static_cast<CUgraph*>(static_cast<void*>(branching->bodies->data()));
  }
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
  node.work = core::recorded(std::move(work));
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

// The three calls that take a node's parameters differ only in where they put them, and in that two
// may take a last one that is ignored.
#define DEFINE_NODE_CALLS(add, set, exec_set, parameters, taken, ...)                           \
  Result<> add(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count, \
               taken __VA_OPT__(, ) __VA_ARGS__) {                                              \
    return add_node(node, graph, dependencies, count, parameters);                              \
  }                                                                                             \
  Result<> set(CUgraphNode node, taken) { return set_node(node, parameters); }                  \
  Result<> exec_set(CUgraphExec exec, CUgraphNode node, taken __VA_OPT__(, ) __VA_ARGS__) {     \
    return set_step(exec, node, parameters);                                                    \
  }

DEFINE_NODE_CALLS(graph_add_kernel_node, graph_kernel_node_set_params,
                  graph_exec_kernel_node_set_params, TRY(generic(p)),
                  const CUDA_KERNEL_NODE_PARAMS* p)
DEFINE_NODE_CALLS(graph_add_host_node, graph_host_node_set_params, graph_exec_host_node_set_params,
                  TRY(generic(p)), const CUDA_HOST_NODE_PARAMS* p)
DEFINE_NODE_CALLS(graph_add_batch_mem_op_node, graph_batch_mem_op_node_set_params,
                  graph_exec_batch_mem_op_node_set_params, TRY(generic(p)),
                  const CUDA_BATCH_MEM_OP_NODE_PARAMS* p)
DEFINE_NODE_CALLS(graph_add_event_record_node, graph_event_record_node_set_event,
                  graph_exec_event_record_node_set_event,
                  generic(CU_GRAPH_NODE_TYPE_EVENT_RECORD, event), CUevent event)
DEFINE_NODE_CALLS(graph_add_event_wait_node, graph_event_wait_node_set_event,
                  graph_exec_event_wait_node_set_event,
                  generic(CU_GRAPH_NODE_TYPE_WAIT_EVENT, event), CUevent event)
// With unified addressing, the context of a copy or a memset makes no difference.
DEFINE_NODE_CALLS(graph_add_memcpy_node, graph_memcpy_node_set_params,
                  graph_exec_memcpy_node_set_params, TRY(generic(p)), const CUDA_MEMCPY3D* p,
                  CUcontext)
DEFINE_NODE_CALLS(graph_add_memset_node, graph_memset_node_set_params,
                  graph_exec_memset_node_set_params, TRY(generic(p)),
                  const CUDA_MEMSET_NODE_PARAMS* p, CUcontext)

#undef DEFINE_NODE_CALLS

Result<> graph_add_child_graph_node(CUgraphNode* node, CUgraph graph,
                                    const CUgraphNode* dependencies, size_t count, CUgraph child) {
  return add_node(node, graph, dependencies, count, generic(child));
}

Result<> graph_exec_child_graph_node_set_params(CUgraphExec exec, CUgraphNode node, CUgraph child) {
  return set_step(exec, node, generic(child));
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

}  // namespace gpumock::cuda
