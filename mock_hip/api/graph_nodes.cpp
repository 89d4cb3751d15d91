// Adding each type of node, reading its parameters, and changing them in a graph or an instance.
#include "cuda_hip/ordered_memory.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/work.hpp"
#include "mock_hip/objects/event.hpp"
#include "mock_hip/objects/graph.hpp"

namespace gpumock::hip {
namespace {

using core::Work;
using Nodes = const hipGraphNode_t*;

Result<Work> node_work(const hipKernelNodeParams* p) {
  return kernel_node_work(TRY(given(p, "pNodeParams")));
}
Result<Work> node_work(const hipMemcpy3DParms* p) {
  return copy_work(TRY(given(p, "pNodeParams")), /*for_graph=*/true);
}
Result<Work> node_work(const hipMemsetParams* p) {
  return memset_node_work(TRY(given(p, "pNodeParams")));
}
Result<Work> node_work(const hipHostNodeParams* p) {
  return host_work(TRY(given(p, "pNodeParams")));
}
Result<Work> node_work(Result<hipMemcpy3DParms> p) { return copy_work(TRY(p), /*for_graph=*/true); }
Result<Work> node_work(WorkType type, hipEvent_t event) {
  Work work = core::make_work(type);
  work.event = &TRY(lookup<Event>(event, Event::role, hipErrorInvalidValue));
  return work;
}

Result<Node&> add_node(hipGraphNode_t* output, hipGraph_t handle, Nodes dependencies, size_t count,
                       Result<Work> work) {
  if (!work.ok()) return work.failure();
  TRY(given(output, "pGraphNode"));
  Graph& graph = TRY(lookup_graph(handle));
  const cuda_hip::Links links = TRY(cuda_hip::read_nodes(graph, dependencies, count));
  TRY(cuda_hip::require_distinct(links));
  Node& node = graph.add_node(work.take(), links);
  *output = node_handle(&node);
  return node;
}

Result<> add_plain_node(hipGraphNode_t* output, hipGraph_t graph, Nodes dependencies, size_t count,
                        Result<Work> work) {
  TRY(add_node(output, graph, dependencies, count, std::move(work)));
  return {};
}

Result<> set_node(hipGraphNode_t handle, Result<Work> made) {
  Work work = TRY(std::move(made));
  Node& node = TRY(lookup_node(handle, work.type));
  node.work = core::recorded(std::move(work));
  return {};
}

Result<> set_step(hipGraphExec_t exec_handle, hipGraphNode_t handle, Result<Work> made) {
  Work work = TRY(std::move(made));
  GraphExec& exec = TRY(lookup<GraphExec>(exec_handle));
  core::Plan::Step& step = TRY(cuda_hip::step_of(exec, TRY(lookup_node(handle, work.type))));
  step.work = core::recorded(std::move(work));
  return {};
}

template <typename Details>
Result<Details> details_of(hipGraphNode_t handle, WorkType type) {
  return std::any_cast<Details>(TRY(lookup_node(handle, type)).work.details);
}

Result<> give_event(hipGraphNode_t handle, WorkType type, hipEvent_t* event) {
  return give(event, handle_of(static_cast<Event&>(*TRY(lookup_node(handle, type)).work.event)));
}

}  // namespace

// The three calls that take a node's parameters differ only in where they put the work.
#define DEFINE_NODE_CALLS(add, set, exec_set, work, ...)                          \
  Result<> add(hipGraphNode_t* node, hipGraph_t graph, Nodes dependencies,        \
               size_t dependency_count, __VA_ARGS__) {                            \
    return add_plain_node(node, graph, dependencies, dependency_count, work);     \
  }                                                                               \
  Result<> set(hipGraphNode_t node, __VA_ARGS__) { return set_node(node, work); } \
  Result<> exec_set(hipGraphExec_t exec, hipGraphNode_t node, __VA_ARGS__) {      \
    return set_step(exec, node, work);                                            \
  }

DEFINE_NODE_CALLS(graph_add_kernel_node, graph_kernel_node_set_params,
                  graph_exec_kernel_node_set_params, node_work(p), const hipKernelNodeParams* p)
DEFINE_NODE_CALLS(graph_add_memset_node, graph_memset_node_set_params,
                  graph_exec_memset_node_set_params, node_work(p), const hipMemsetParams* p)
DEFINE_NODE_CALLS(graph_add_host_node, graph_host_node_set_params, graph_exec_host_node_set_params,
                  node_work(p), const hipHostNodeParams* p)
DEFINE_NODE_CALLS(graph_add_memcpy_node, graph_memcpy_node_set_params, set_copy_step, node_work(p),
                  const hipMemcpy3DParms* p)
DEFINE_NODE_CALLS(graph_add_memcpy_node_1d, graph_memcpy_node_set_params_1d,
                  graph_exec_memcpy_node_set_params_1d,
                  node_work(linear_copy(destination, source, size, kind)), void* destination,
                  const void* source, size_t size, hipMemcpyKind kind)
DEFINE_NODE_CALLS(graph_add_memcpy_node_to_symbol, graph_memcpy_node_set_params_to_symbol,
                  graph_exec_memcpy_node_set_params_to_symbol,
                  node_work(copy_to_symbol(symbol, source, size, offset, kind)), const void* symbol,
                  const void* source, size_t size, size_t offset, hipMemcpyKind kind)
DEFINE_NODE_CALLS(graph_add_memcpy_node_from_symbol, graph_memcpy_node_set_params_from_symbol,
                  graph_exec_memcpy_node_set_params_from_symbol,
                  node_work(copy_from_symbol(destination, symbol, size, offset, kind)),
                  void* destination, const void* symbol, size_t size, size_t offset,
                  hipMemcpyKind kind)
DEFINE_NODE_CALLS(graph_add_event_record_node, graph_event_record_node_set_event,
                  graph_exec_event_record_node_set_event, node_work(WorkType::record_event, event),
                  hipEvent_t event)
DEFINE_NODE_CALLS(graph_add_event_wait_node, graph_event_wait_node_set_event,
                  graph_exec_event_wait_node_set_event, node_work(WorkType::wait_event, event),
                  hipEvent_t event)

#undef DEFINE_NODE_CALLS

// The header leaves out this one's const.
Result<> graph_exec_memcpy_node_set_params(hipGraphExec_t exec, hipGraphNode_t node,
                                           hipMemcpy3DParms* parameters) {
  return set_copy_step(exec, node, parameters);
}

Result<> graph_add_empty_node(hipGraphNode_t* node, hipGraph_t graph, Nodes dependencies,
                              size_t count) {
  return add_plain_node(node, graph, dependencies, count, core::make_work(WorkType::empty));
}

Result<> graph_add_child_graph_node(hipGraphNode_t* output, hipGraph_t graph, Nodes dependencies,
                                    size_t count, hipGraph_t child_handle) {
  const Graph& child = TRY(lookup_graph(child_handle, "childGraph"));
  TRY(cuda_hip::require_no_memory_nodes(child));
  // Before there is a clone, which a stale handle could pass for.
  TRY(lookup_graph(graph));
  // It is cloned first, since a graph may be its own child.
  Graph& clone = child.clone();
  auto node = add_node(output, graph, dependencies, count, core::make_work(WorkType::child_graph));
  if (!node.ok()) {
    clone.destroy();
    return node.failure();
  }
  node.take().set_child(clone);
  return {};
}

Result<> graph_child_graph_node_get_graph(hipGraphNode_t node, hipGraph_t* graph) {
  return give(graph, graph_handle(*TRY(lookup_node(node, WorkType::child_graph)).child()));
}

Result<> graph_kernel_node_get_params(hipGraphNode_t node, hipKernelNodeParams* parameters) {
  return give(parameters, TRY(details_of<KernelDetails>(node, WorkType::kernel)).parameters);
}

Result<> graph_memcpy_node_get_params(hipGraphNode_t node, hipMemcpy3DParms* parameters) {
  return give(parameters, TRY(details_of<hipMemcpy3DParms>(node, WorkType::copy)));
}

Result<> graph_memset_node_get_params(hipGraphNode_t node, hipMemsetParams* parameters) {
  return give(parameters, TRY(details_of<hipMemsetParams>(node, WorkType::fill)));
}

Result<> graph_host_node_get_params(hipGraphNode_t node, hipHostNodeParams* parameters) {
  return give(parameters, TRY(details_of<hipHostNodeParams>(node, WorkType::host)));
}

Result<> graph_event_record_node_get_event(hipGraphNode_t node, hipEvent_t* event) {
  return give_event(node, WorkType::record_event, event);
}

Result<> graph_event_wait_node_get_event(hipGraphNode_t node, hipEvent_t* event) {
  return give_event(node, WorkType::wait_event, event);
}

}  // namespace gpumock::hip
