#include "mock_cuda/driver/api/node_parameters.hpp"

#include "mock_cuda/driver/api/conditional_nodes.hpp"
#include "mock_cuda/driver/api/copy.hpp"
#include "mock_cuda/driver/api/graph_memory.hpp"
#include "mock_cuda/driver/api/host_functions.hpp"
#include "mock_cuda/driver/api/launch.hpp"
#include "mock_cuda/driver/api/memset.hpp"
#include "mock_cuda/driver/api/value_operations.hpp"
#include "mock_cuda/driver/objects/event.hpp"

namespace gpumock::cuda {
namespace {

struct NodeKind {
  CUgraphNodeType type;
  WorkType work;
  size_t parameter_bytes;
};

constexpr NodeKind node_kinds[] = {
    {CU_GRAPH_NODE_TYPE_KERNEL, WorkType::kernel, sizeof(CUgraphNodeParams::kernel)},
    {CU_GRAPH_NODE_TYPE_MEMCPY, WorkType::copy, sizeof(CUgraphNodeParams::memcpy)},
    {CU_GRAPH_NODE_TYPE_MEMSET, WorkType::fill, sizeof(CUgraphNodeParams::memset)},
    {CU_GRAPH_NODE_TYPE_HOST, WorkType::host, sizeof(CUgraphNodeParams::host)},
    {CU_GRAPH_NODE_TYPE_GRAPH, WorkType::child_graph, sizeof(CUgraphNodeParams::graph)},
    {CU_GRAPH_NODE_TYPE_EMPTY, WorkType::empty, 0},
    {CU_GRAPH_NODE_TYPE_WAIT_EVENT, WorkType::wait_event, sizeof(CUgraphNodeParams::eventWait)},
    {CU_GRAPH_NODE_TYPE_EVENT_RECORD, WorkType::record_event,
     sizeof(CUgraphNodeParams::eventRecord)},
    {CU_GRAPH_NODE_TYPE_MEM_ALLOC, WorkType::allocate, sizeof(CUgraphNodeParams::alloc)},
    {CU_GRAPH_NODE_TYPE_MEM_FREE, WorkType::free, sizeof(CUgraphNodeParams::free)},
    {CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, WorkType::value_operations, sizeof(CUgraphNodeParams::memOp)},
    {CU_GRAPH_NODE_TYPE_CONDITIONAL, WorkType::conditional, sizeof(CUgraphNodeParams::conditional)},
};

Result<const NodeKind&> kind_of(const CUgraphNodeParams& parameters) {
  const int type = number(parameters.type);
  for (const NodeKind& kind : node_kinds) {
    if (kind.type == type) return kind;
  }
  TRY(require_between("type", type, 0, CU_GRAPH_NODE_TYPE_CONDITIONAL));
  return core::unsupported(CUDA_ERROR_NOT_SUPPORTED, "external-semaphore nodes");
}

Result<core::Work> event_work(WorkType type, CUevent handle) {
  core::Work work = core::make_work(type);
  work.event = &TRY(lookup<Event>(handle, "event", CUDA_ERROR_INVALID_VALUE));
  return work;
}

}  // namespace

CUgraphNodeType node_type_of(WorkType type) {
  return std::ranges::find(node_kinds, type, &NodeKind::work)->type;
}

Result<core::Work> work_from(Graph& graph, CUgraphNodeParams& p) {
  const WorkType type = TRY(kind_of(p)).work;
  switch (type) {
    case WorkType::kernel:
      return kernel_node_work(p.kernel);
    case WorkType::copy:
      REQUIRE_VALID(p.memcpy.flags == 0 && p.memcpy.reserved == 0,
                    "the copy's flags and reserved member must be 0");
      return copy_node_work(p.memcpy.copyParams);
    case WorkType::fill:
      return memset_node_work({p.memset.dst, p.memset.pitch, p.memset.value, p.memset.elementSize,
                               p.memset.width, p.memset.height});
    case WorkType::host:
      return host_work({p.host.fn, p.host.userData});
    case WorkType::wait_event:
      return event_work(type, p.eventWait.event);
    case WorkType::record_event:
      return event_work(type, p.eventRecord.event);
    case WorkType::allocate:
      return allocation_work(graph, p.alloc);
    case WorkType::free:
      return free_work(graph, p.free.dptr);
    case WorkType::value_operations:
      REQUIRE_VALID(p.memOp.ctx, "ctx is null");
      TRY(lookup_context(p.memOp.ctx));
      return value_work(p.memOp, /*for_graph=*/true);
    case WorkType::conditional:
      return conditional_work(graph, p.conditional);
    default:
      return core::make_work(type);
  }
}

Result<core::Work> work_to_replace(const Node& node, const core::Work& old_work,
                                   CUgraphNodeParams& parameters) {
  REQUIRE_VALID(number(parameters.type) == node_type_of(old_work.type),
                "the parameters are for another type of node than {}", node.describe());
  REQUIRE(!old_work.memory.get() && !old_work.branching(), CUDA_ERROR_NOT_SUPPORTED,
          "{} cannot be changed", node.describe());
  core::Work work = TRY(work_from(node.graph(), parameters));
  if (const auto* old = std::any_cast<KernelDetails>(&old_work.details))
    TRY(replace_attributes(work, old->attributes));
  return work;
}

Result<CUgraphNodeParams&> checked_generic(CUgraphNodeParams* parameters) {
  CUgraphNodeParams& p = TRY(given(parameters, "nodeParams"));
  const size_t used = TRY(kind_of(p)).parameter_bytes;
  REQUIRE_VALID(
      is_all_zero(p.reserved0) && p.reserved2 == 0 &&
          is_all_zero(reinterpret_cast<const char*>(p.reserved1) + used, sizeof p.reserved1 - used),
      "the bytes of nodeParams that its type does not use must be 0");
  return p;
}

}  // namespace gpumock::cuda
