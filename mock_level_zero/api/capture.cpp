#include "core/streams/capture.hpp"

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/command_list.hpp"
#include "mock_level_zero/objects/capture.hpp"

namespace gpumock::level_zero {
namespace {

Result<CommandList&> lookup_list_to_capture(ze_command_list_handle_t handle, const void* next) {
  CommandList& list = TRY(lookup<CommandList>(handle));
  TRY(require_undestroyed(list.context(), "the list's context"));
  TRY(require_null_next(next));
  REQUIRE_VALID(list.can_be_captured(), "{} is not an asynchronous immediate list",
                list.describe());
  REQUIRE_VALID(!list.capture, "{} is being captured already", list.describe());
  return list;
}

}  // namespace

// The graph is the driver's until the capture ends well.
Result<> list_begin_graph_capture(ze_command_list_handle_t handle, const void* next) {
  CommandList& list = TRY(lookup_list_to_capture(handle, next));
  Graph& graph = create<Graph>(list.context());
  graph.make_driver_owned();
  Capture::begin(list, graph);
  return {};
}

Result<> list_begin_capture_into_graph(ze_command_list_handle_t handle,
                                       ze_graph_handle_t graph_handle, const void* next) {
  CommandList& list = TRY(lookup_list_to_capture(handle, next));
  Graph& graph = TRY(lookup<Graph>(graph_handle));
  REQUIRE_VALID(graph.nodes().empty() && !graph.capture, "{} has been captured into already",
                graph.describe());
  check_same_context(graph, graph.context, list, list.context());
  Capture::begin(list, graph);
  return {};
}

Result<> list_end_graph_capture(CommandList& list, const void* next, ze_graph_handle_t* output) {
  TRY(require_null_next(next));
  REQUIRE(list.capture, ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING, "{} is not being captured",
          list.describe());
  Graph& graph = list.capture->graph();
  REQUIRE_VALID(list.capture->began_on(list), "{} is a fork; only {} can end the capture",
                list.describe(), graph.primary_list->describe());
  // An application that brought its own graph need not ask for it back.
  if (output || graph.is_driver_owned()) TRY(give(output, handle_of(graph)));
  graph.has_unjoined_fork = !list.capture->check_joins();
  graph.stop_capture();
  if (graph.has_unjoined_fork) return Failure{ZE_RESULT_ERROR_GRAPH_UNJOINED_FORKS};
  if (graph.is_driver_owned()) graph.hand_over();
  return {};
}

Result<> list_is_graph_capture_enabled(CommandList& list) {
  return Failure{list.capture ? ZE_RESULT_QUERY_TRUE : ZE_RESULT_QUERY_FALSE};
}

Result<> list_get_graph(CommandList& list, ze_graph_handle_t* output) {
  const Capture* capture = list.capture;
  TRY(give(output, capture ? handle_of(capture->graph()) : nullptr));
  return capture ? Result<>{} : Failure{ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING};
}

}  // namespace gpumock::level_zero
