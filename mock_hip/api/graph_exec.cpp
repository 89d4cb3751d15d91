// Instantiating, updating and launching graphs.
#include "cuda_hip/ordered_memory.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/graph.hpp"
#include "mock_hip/objects/stream.hpp"

namespace gpumock::hip {
namespace {

int compare_work(const core::Work& before, const core::Work& after) {
  if (before.type != WorkType::copy) return hipGraphExecUpdateSuccess;
  const auto kind_of = [](const core::Work& work) {
    return number(std::any_cast<const hipMemcpy3DParms&>(work.details).kind);
  };
  return kind_of(before) == kind_of(after) ? hipGraphExecUpdateSuccess
                                           : hipGraphExecUpdateErrorParametersChanged;
}

Result<bool&> enabled_flag(hipGraphExec_t exec_handle, hipGraphNode_t node) {
  GraphExec& exec = TRY(lookup<GraphExec>(exec_handle));
  return cuda_hip::enabled_flag(exec, TRY(lookup_node(node)));
}

}  // namespace

Result<> graph_instantiate_with_flags(hipGraphExec_t* output, hipGraph_t handle,
                                      unsigned long long flags) {
  TRY(given(output, "pGraphExec"));
  Graph& graph = TRY(lookup_graph(handle));
  const bool frees_automatically = flags == hipGraphInstantiateFlagAutoFreeOnLaunch;
  REQUIRE_VALID(flags == 0 || frees_automatically || flags == v6::node_priority_flag,
                "flags is {:#x}", flags);
  const Node* on_cycle = core::find_cycle(graph);
  REQUIRE_VALID(!on_cycle, "{} is on a cycle", on_cycle->describe());
  if (graph.executables_with_memory > 0) TRY(cuda_hip::require_no_memory_nodes(graph));
  return give(output, handle_of(create<GraphExec>(graph, frees_automatically)));
}

// HIP writes neither the node nor the log.
Result<> graph_instantiate(hipGraphExec_t* output, hipGraph_t graph, hipGraphNode_t* /*error_node*/,
                           char* /*log*/, size_t /*log_size*/) {
  return graph_instantiate_with_flags(output, graph, 0);
}

Result<> graph_instantiate_with_params(hipGraphExec_t* output, hipGraph_t graph,
                                       hipGraphInstantiateParams* given_parameters) {
  hipGraphInstantiateParams& parameters = TRY(given(given_parameters, "instantiateParams"));
  const bool uploads = parameters.flags == v6::upload_flag;
  const bool has_own_flag = uploads || parameters.flags == v6::device_launch_flag;
  if (uploads) TRY(use_stream(parameters.uploadStream, StreamUse::execute));
  const Result<> result =
      graph_instantiate_with_flags(output, graph, has_own_flag ? 0 : parameters.flags);
  parameters.errNode_out = nullptr;
  parameters.result_out = result.ok() ? 0 : 1;
  return result;
}

Result<> graph_exec_destroy(hipGraphExec_t handle) {
  TRY(lookup_for_destroy<GraphExec>(handle)).release();
  return {};
}

// Uploading only prepares a launch, and has no effect that can be seen.
Result<> graph_upload(hipGraphExec_t handle, hipStream_t stream) {
  TRY(lookup<GraphExec>(handle));
  TRY(use_stream(stream, StreamUse::record));
  return {};
}

Result<> graph_launch(hipGraphExec_t handle, hipStream_t stream) {
  GraphExec& exec = TRY(lookup<GraphExec>(handle));
  return cuda_hip::launch_graph(exec, TRY(use_stream(stream, StreamUse::execute)),
                                exec.frees_automatically);
}

// Programs try an update and instantiate afresh if it fails, so a mismatch is no finding.
Result<> graph_exec_update(hipGraphExec_t handle, hipGraph_t graph, hipGraphNode_t* error_node,
                           hipGraphExecUpdateResult* result) {
  GraphExec& exec = TRY(lookup<GraphExec>(handle));
  TRY(given(error_node, "hErrorNode_out"));
  TRY(given(result, "updateResult_out"));
  const auto mismatch = exec.plan().update(TRY(lookup_graph(graph)), compare_work);
  if (!mismatch) return give(result, hipGraphExecUpdateSuccess);
  *error_node = node_handle(mismatch->node);
  *result = static_cast<hipGraphExecUpdateResult>(cuda_hip::update_result_of(*mismatch));
  return Failure{hipErrorGraphExecUpdateFailure};
}

Result<> graph_exec_child_graph_node_set_params(hipGraphExec_t handle, hipGraphNode_t node,
                                                hipGraph_t child_handle) {
  GraphExec& exec = TRY(lookup<GraphExec>(handle));
  core::Plan::Step& step =
      TRY(cuda_hip::step_of(exec, TRY(lookup_node(node, WorkType::child_graph))));
  const Graph& child = TRY(lookup_graph(child_handle, "childGraph"));
  const bool is_alike = !step.child->update(child, compare_work);
  REQUIRE_VALID(is_alike, "{} is not shaped like the node's graph", child.describe());
  return {};
}

Result<> graph_node_get_enabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned* enabled) {
  return give(enabled, TRY(enabled_flag(exec, node)) ? 1 : 0);
}

Result<> graph_node_set_enabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned enabled) {
  TRY(enabled_flag(exec, node)) = enabled != 0;
  return {};
}

}  // namespace gpumock::hip
