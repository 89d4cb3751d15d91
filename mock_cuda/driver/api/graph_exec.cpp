// Instantiating and launching graphs.
#include "mock_cuda/driver/objects/graph_exec.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/conditional_nodes.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

constexpr cuuint64_t auto_free = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
constexpr cuuint64_t upload = CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD;
constexpr cuuint64_t device_launch = CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH;
constexpr cuuint64_t node_priority = CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY;

bool needs_the_host(const Node& node) {
  const core::Work& work = node.work;
  return work.type != WorkType::kernel && work.type != WorkType::copy &&
         work.type != WorkType::fill && work.type != WorkType::child_graph;
}

Result<> check_structure(const Graph& graph, CUDA_GRAPH_INSTANTIATE_PARAMS& parameters) {
  const auto blame = [&](const Node& node, CUgraphInstantiateResult result, const char* why) {
    parameters.hErrNode_out = handle_of(node);
    parameters.result_out = result;
    return core::reject(Rule::invalid_call, CUDA_ERROR_INVALID_VALUE,
                        fmt::format("{} {}", node.describe(), why), {&node});
  };
  if (const Node* node = core::find_cycle(graph)) {
    return blame(*node, CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE, "is on a cycle");
  }
  if (const Node* node = find_node(graph, [](const Node& one) { return one.work.is_defective; })) {
    return blame(*node, CUDA_GRAPH_INSTANTIATE_ERROR, "was captured with a bad address");
  }
  if ((parameters.flags & device_launch) == 0) return {};
  REQUIRE_VALID(!graph.nodes().empty(), "a graph to be launched from the device cannot be empty");
  if (const Node* node = find_node(graph, needs_the_host)) {
    return blame(*node, CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED,
                 "cannot be launched from the device");
  }
  return {};
}

}  // namespace

Result<> graph_instantiate_with_params(CUgraphExec* output, CUgraph handle,
                                       CUDA_GRAPH_INSTANTIATE_PARAMS* given_parameters) {
  Context& context = TRY(current_context());
  TRY(check_unsafe_call());
  auto& parameters = TRY(given(given_parameters, "instantiateParams"));
  parameters.hErrNode_out = nullptr;
  parameters.result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
  TRY(given(output, "phGraphExec"));
  Graph& graph = TRY(lookup_graph(handle));
  const cuuint64_t flags = parameters.flags;
  REQUIRE_VALID(flags <= (auto_free | upload | device_launch | node_priority) &&
                    ((flags & auto_free) == 0 || (flags & device_launch) == 0),
                "flags is {:#x}", flags);
  REQUIRE(!graph.owner(), CUDA_ERROR_NOT_SUPPORTED, "{} is a child graph", graph.describe());
  TRY(check_structure(graph, parameters));
  TRY(check_conditional_nodes(graph, parameters));
  if (graph.executables_with_memory > 0) TRY(require_no_memory_nodes(graph));
  Stream* uploader = (flags & upload) != 0
                         ? &TRY(use_stream(parameters.hUploadStream, StreamUse::execute))
                         : nullptr;

  GraphExec& exec = create<GraphExec>(graph, flags);
  context.add_dependent(exec);
  if (uploader) exec.upload(*uploader);
  parameters.result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
  return give(output, handle_of(exec));
}

Result<> graph_instantiate(CUgraphExec* output, CUgraph graph, unsigned long long flags) {
  REQUIRE_VALID((flags & upload) == 0, "only cuGraphInstantiateWithParams can upload");
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters{.flags = flags};
  return graph_instantiate_with_params(output, graph, &parameters);
}

Result<> graph_exec_destroy(CUgraphExec handle) {
  TRY(check_unsafe_call());
  TRY(lookup_for_destroy<GraphExec>(handle)).release();
  return {};
}

Result<> graph_exec_get_flags(CUgraphExec handle, cuuint64_t* flags) {
  return give(flags, TRY(lookup<GraphExec>(handle)).flags & ~node_priority);
}

Result<> graph_upload(CUgraphExec handle, CUstream stream_handle) {
  Stream& stream = TRY(use_stream(stream_handle, StreamUse::execute));
  TRY(lookup<GraphExec>(handle)).upload(stream);
  return {};
}

Result<> graph_launch(CUgraphExec handle, CUstream stream_handle) {
  Stream& stream = TRY(use_stream(stream_handle, StreamUse::execute));
  GraphExec& exec = TRY(lookup<GraphExec>(handle));
  return cuda_hip::launch_graph(exec, stream, (exec.flags & auto_free) != 0);
}

}  // namespace gpumock::cuda
