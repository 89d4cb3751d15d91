#include "mock_cuda/driver/api/graph_update.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/launch.hpp"
#include "mock_cuda/driver/api/node_parameters.hpp"
#include "mock_cuda/driver/objects/graph_exec.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"

namespace gpumock::cuda {
namespace {

using core::Work;

// A copy or a memset of one row may become any other of one row. A larger one keeps its shape.

bool may_become(const CUDA_MEMSET_NODE_PARAMS& a, const CUDA_MEMSET_NODE_PARAMS& b) {
  if (a.height == 1) return b.height == 1;
  return a.height == b.height && a.width == b.width && a.pitch == b.pitch &&
         a.elementSize == b.elementSize;
}

bool may_become(const CUDA_MEMCPY3D& a, const CUDA_MEMCPY3D& b) {
  if (a.srcMemoryType != b.srcMemoryType || a.dstMemoryType != b.dstMemoryType) return false;
  if (a.Height != b.Height || a.Depth != b.Depth) return false;
  return (a.Height == 1 && a.Depth == 1) ||
         (a.WidthInBytes == b.WidthInBytes && a.srcPitch == b.srcPitch && a.dstPitch == b.dstPitch);
}

template <typename Details>
CUgraphExecUpdateResult compare_shapes(const Work& a, const Work& b) {
  return may_become(std::any_cast<const Details&>(a.details),
                    std::any_cast<const Details&>(b.details))
             ? CU_GRAPH_EXEC_UPDATE_SUCCESS
             : CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
}

CUgraphExecUpdateResult compare_work(const GraphExec& exec, const Work& a, const Work& b) {
  if (b.is_defective) return CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
  if (a.type == WorkType::fill) return compare_shapes<CUDA_MEMSET_NODE_PARAMS>(a, b);
  if (a.type == WorkType::copy) return compare_shapes<CUDA_MEMCPY3D>(a, b);
  if (a.branching() && (a.branching()->kind != b.branching()->kind ||
                        a.branching()->bodies->size() != b.branching()->bodies->size()))
    return CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED;
  if (a.type != WorkType::kernel) return CU_GRAPH_EXEC_UPDATE_SUCCESS;
  const auto& before = std::any_cast<const KernelDetails&>(a.details);
  const auto& after = std::any_cast<const KernelDetails&>(b.details);
  if (before.function && after.function &&
      &before.function->context() != &after.function->context()) {
    return CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE;
  }
  const bool uses_priority = (exec.flags & CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY) != 0;
  if (before.attributes.is_cooperative() != after.attributes.is_cooperative() ||
      (uses_priority && before.attributes.priority() != after.attributes.priority())) {
    return CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED;
  }
  return CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

// Programs try an update and instantiate afresh if it fails, so a mismatch is no finding.
Result<> update_plan(const GraphExec& exec, core::Plan& plan, const Graph& graph,
                     CUgraphExecUpdateResultInfo* info) {
  const auto mismatch =
      plan.update(graph, [&](const Work& a, const Work& b) { return compare_work(exec, a, b); });
  if (!mismatch) return {};
  const auto handle_or_null = [](const Node* node) { return node ? handle_of(*node) : nullptr; };
  const auto result = static_cast<CUgraphExecUpdateResult>(cuda_hip::update_result_of(*mismatch));
  give_if_asked(info, {result, handle_or_null(mismatch->node), handle_or_null(mismatch->from)});
  return Failure{CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE};
}

Result<bool&> enabled_flag(CUgraphExec exec_handle, CUgraphNode node_handle) {
  GraphExec& exec = TRY(lookup<GraphExec>(exec_handle));
  return cuda_hip::enabled_flag(exec, TRY(lookup_node(node_handle)));
}

}  // namespace

Result<> set_step(CUgraphExec exec_handle, CUgraphNode node_handle, CUgraphNodeParams parameters) {
  GraphExec& exec = TRY(lookup<GraphExec>(exec_handle));
  const Node& node = TRY(lookup_node(node_handle));
  REQUIRE_VALID(!is_in_callback(), "a host function may not make this call");
  // With nothing to set, the driver does not look for the node.
  if (parameters.type == CU_GRAPH_NODE_TYPE_EMPTY && node.work.type == WorkType::empty) return {};
  core::Plan::Step& step = TRY(cuda_hip::step_of(exec, node));
  Work work = TRY(work_to_replace(node, step.work, parameters));
  if (step.child) {
    return update_plan(exec, *step.child, TRY(lookup_graph(parameters.graph.graph, "childGraph")),
                       nullptr);
  }
  REQUIRE_VALID(compare_work(exec, step.work, work) == CU_GRAPH_EXEC_UPDATE_SUCCESS,
                "{} cannot change its shape, its kind of memory or its context once instantiated",
                node.describe());
  step.work = core::recorded(std::move(work));
  return {};
}

Result<> graph_exec_update(CUgraphExec exec_handle, CUgraph graph_handle,
                           CUgraphExecUpdateResultInfo* info) {
  give_if_asked(info, {});
  GraphExec& exec = TRY(lookup<GraphExec>(exec_handle));
  const Graph& graph = TRY(lookup_graph(graph_handle));
  TRY(update_plan(exec, exec.plan(), graph, info));
  exec.keep_objects_of(graph);
  return {};
}

Result<> graph_node_get_enabled(CUgraphExec exec, CUgraphNode node, unsigned* enabled) {
  return give(enabled, TRY(enabled_flag(exec, node)) ? 1 : 0);
}

Result<> graph_node_set_enabled(CUgraphExec exec, CUgraphNode node, unsigned enabled) {
  TRY(enabled_flag(exec, node)) = enabled != 0;
  return {};
}

Result<> graph_exec_node_set_params(CUgraphExec exec, CUgraphNode node,
                                    CUgraphNodeParams* parameters) {
  return set_step(exec, node, TRY(checked_generic(parameters)));
}

}  // namespace gpumock::cuda
