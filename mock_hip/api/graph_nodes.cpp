// Adding each type of node, reading its parameters, and changing them in a graph or an instance.
#include "cuda_hip/ordered_memory.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/work.hpp"
#include "mock_hip/objects/event.hpp"
#include "mock_hip/objects/graph.hpp"
#include "mock_hip/objects/memory.hpp"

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
Result<Work> node_work(const HIP_MEMSET_NODE_PARAMS* memset) {
  const HIP_MEMSET_NODE_PARAMS& p = TRY(given(memset, "memsetParams"));
  return memset_node_work({p.dst, p.elementSize, p.height, p.pitch, p.value, p.width});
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

// A new node may be such a copy, but none may become one.
Result<> require_two_ends(const Work& work) {
  const auto* p = std::any_cast<hipMemcpy3DParms>(&work.details);
  const bool is_linear =
      p && p->extent.height == 1 && p->extent.depth == 1 && !p->srcArray && !p->dstArray;
  REQUIRE_VALID(!is_linear || p->srcPtr.ptr != p->dstPtr.ptr || p->srcPos.x != p->dstPos.x,
                "the source is the destination");
  return {};
}

Result<> set_node(hipGraphNode_t handle, Result<Work> made) {
  Work work = TRY(std::move(made));
  TRY(require_two_ends(work));
  Node& node = TRY(lookup_node(handle, work.type));
  node.work = core::recorded(std::move(work));
  return {};
}

// What an executable graph does not let its node's work become.
Result<> check_replacement(const Work& before, const Work& after) {
  if (const auto* copy = std::any_cast<hipMemcpy3DParms>(&after.details)) {
    const int kind = number(std::any_cast<const hipMemcpy3DParms&>(before.details).kind);
    REQUIRE_VALID(number(copy->kind) == kind, "kind is {}, but the node was instantiated with {}",
                  number(copy->kind), kind);
  } else if (const auto* fill = std::any_cast<hipMemsetParams>(&after.details)) {
    const auto device_of = [](const Work& work) {
      return cuda_hip::Operand{std::get<core::Fill>(work.commands[0].action).destination}
          .memory()
          ->device()
          .ordinal();
    };
    REQUIRE_VALID(device_of(after) == device_of(before),
                  "dst is on device {}, but the node was instantiated for device {}",
                  device_of(after), device_of(before));
    const auto& old = std::any_cast<const hipMemsetParams&>(before.details);
    REQUIRE_VALID(
        fill->height == 1 || (fill->height == old.height &&
                              fill->width * fill->elementSize == old.width * old.elementSize),
        "a memset of several rows cannot change its size once instantiated");
  }
  return {};
}

Result<> set_step(hipGraphExec_t exec_handle, hipGraphNode_t handle, Result<Work> made) {
  Work work = TRY(std::move(made));
  GraphExec& exec = TRY(lookup<GraphExec>(exec_handle));
  core::Plan::Step& step = TRY(cuda_hip::step_of(exec, TRY(lookup_node(handle, work.type))));
  TRY(require_two_ends(work));
  TRY(check_replacement(step.work, work));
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

Result<> drv_graph_add_memcpy_node(hipGraphNode_t* node, hipGraph_t graph, Nodes dependencies,
                                   size_t count, const HIP_MEMCPY3D* copy, hipCtx_t context) {
  REQUIRE_VALID(context, "ctx is null");
  return add_plain_node(node, graph, dependencies, count, node_work(box_copy(copy)));
}

Result<> drv_graph_add_memset_node(hipGraphNode_t* node, hipGraph_t graph, Nodes dependencies,
                                   size_t count, const HIP_MEMSET_NODE_PARAMS* memset,
                                   hipCtx_t /*context*/) {
  return add_plain_node(node, graph, dependencies, count, node_work(memset));
}

Result<> drv_graph_memcpy_node_get_params(hipGraphNode_t node, HIP_MEMCPY3D* copy) {
  return give_as<v6::BoxCopy>(
      copy, TRY(in_bytes(TRY(details_of<hipMemcpy3DParms>(node, WorkType::copy)))));
}

Result<> drv_graph_memcpy_node_set_params(hipGraphNode_t node, const HIP_MEMCPY3D* copy) {
  return set_node(node, node_work(box_copy(copy)));
}

Result<> drv_graph_exec_memcpy_node_set_params(hipGraphExec_t exec, hipGraphNode_t node,
                                               const HIP_MEMCPY3D* copy, hipCtx_t /*context*/) {
  return set_step(exec, node, node_work(box_copy(copy)));
}

Result<> drv_graph_exec_memset_node_set_params(hipGraphExec_t exec, hipGraphNode_t node,
                                               const HIP_MEMSET_NODE_PARAMS* memset,
                                               hipCtx_t /*context*/) {
  return set_step(exec, node, node_work(memset));
}

Result<> graph_add_mem_alloc_node(hipGraphNode_t* node, hipGraph_t handle, Nodes dependencies,
                                  size_t count, hipMemAllocNodeParams* parameters) {
  hipMemAllocNodeParams& p = TRY(given(parameters, "pNodeParams"));
  p.dptr = nullptr;
  TRY(given(node, "pGraphNode"));
  const Graph& graph = TRY(lookup_graph(handle));
  TRY(cuda_hip::require_distinct(TRY(cuda_hip::read_nodes(graph, dependencies, count))));
  REQUIRE_VALID(p.bytesize > 0, "bytesize is 0");
  TRY(require_between("allocType", number(p.poolProps.allocType), hipMemAllocationTypePinned,
                      hipMemAllocationTypePinned));
  const Ref<Memory> memory = new OwnMemory(memory_kinds.graph, p.bytesize,
                                           graph_pool(TRY(device_at(p.poolProps.location))));
  Work work = TRY(cuda_hip::allocation_work(graph, memory));
  p.dptr = memory->pointer();
  work.details = p;
  return add_plain_node(node, handle, dependencies, count, std::move(work));
}

Result<> graph_add_mem_free_node(hipGraphNode_t* node, hipGraph_t handle, Nodes dependencies,
                                 size_t count, void* pointer) {
  TRY(given(node, "pGraphNode"));
  const Graph& graph = TRY(lookup_graph(handle));
  REQUIRE_VALID(count > 0 || !dependencies, "pDependencies is given, but numDependencies is 0");
  TRY(cuda_hip::require_distinct(TRY(cuda_hip::read_nodes(graph, dependencies, count))));
  return add_plain_node(node, handle, dependencies, count,
                        cuda_hip::free_work(driver, graph, pointer));
}

Result<> graph_add_node(hipGraphNode_t* node, hipGraph_t graph, Nodes after, size_t count,
                        hipGraphNodeParams* parameters) {
  hipGraphNodeParams& p = TRY(given(parameters, "nodeParams"));
  switch (p.type) {
    case v6::kernel_node:
      return graph_add_kernel_node(node, graph, after, count, &p.kernel);
    case v6::memcpy_node:
      return graph_add_memcpy_node(node, graph, after, count, &p.memcpy.copyParams);
    case v6::memset_node:
      return graph_add_memset_node(node, graph, after, count, &p.memset);
    case v6::host_node:
      return graph_add_host_node(node, graph, after, count, &p.host);
    case v6::graph_node:
      return graph_add_child_graph_node(node, graph, after, count, p.graph);
    case v6::empty_node:
      return graph_add_empty_node(node, graph, after, count);
    case v6::wait_event_node:
      return graph_add_event_wait_node(node, graph, after, count, p.event);
    case v6::event_record_node:
      return graph_add_event_record_node(node, graph, after, count, p.event);
    case v6::alloc_node:
      return graph_add_mem_alloc_node(node, graph, after, count, &p.alloc);
    case v6::free_node:
      return graph_add_mem_free_node(node, graph, after, count, p.dptr);
    default:
      return reject_value("type", p.type);
  }
}

Result<> graph_exec_node_set_params(hipGraphExec_t exec, hipGraphNode_t node,
                                    hipGraphNodeParams* parameters) {
  hipGraphNodeParams& p = TRY(given(parameters, "nodeParams"));
  switch (p.type) {
    case v6::kernel_node:
      return set_step(exec, node, node_work(&p.kernel));
    case v6::memcpy_node:
      return set_step(exec, node, node_work(&p.memcpy.copyParams));
    case v6::memset_node:
      return set_step(exec, node, node_work(&p.memset));
    case v6::host_node:
      return set_step(exec, node, node_work(&p.host));
    case v6::graph_node:
      return graph_exec_child_graph_node_set_params(exec, node, p.graph);
    case v6::wait_event_node:
      return set_step(exec, node, node_work(WorkType::wait_event, p.event));
    case v6::event_record_node:
      return set_step(exec, node, node_work(WorkType::record_event, p.event));
    default:
      return reject_value("type", p.type);
  }
}

Result<> graph_mem_alloc_node_get_params(hipGraphNode_t handle, hipMemAllocNodeParams* parameters) {
  const Work& work = TRY(lookup_node(handle, WorkType::allocate)).work;
  if (const auto* given_ones = std::any_cast<hipMemAllocNodeParams>(&work.details))
    return give(parameters, *given_ones);
  const auto& captured = static_cast<const Memory&>(*work.memory.get());
  return give(parameters,
              {.poolProps = {.allocType = hipMemAllocationTypePinned,
                             .location = {hipMemLocationTypeDevice, captured.device().ordinal()}},
               .bytesize = captured.size(),
               .dptr = captured.pointer()});
}

Result<> graph_mem_free_node_get_params(hipGraphNode_t handle, void* pointer) {
  return give_as<const void*>(
      pointer, TRY(lookup_node(handle, WorkType::free)).work.memory.get()->address());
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
