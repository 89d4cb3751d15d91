#include "mock_level_zero/objects/executable_graph.hpp"

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/command_list.hpp"

namespace gpumock::level_zero {

Result<> graph_instantiate(Graph& graph, const void* next, ze_executable_graph_handle_t* output) {
  TRY(require_null_next(next));
  auto& executable = TRY(given(output, "phExecutableGraph"));
  REQUIRE_VALID(graph.primary_list && !graph.capture, "no capture into {} has ended",
                graph.describe());
  REQUIRE(!graph.has_unjoined_fork, ZE_RESULT_ERROR_INVALID_GRAPH,
          "{} has a fork that never joined it", graph.describe());
  executable = handle_of(create<ExecutableGraph>(graph));
  return {};
}

Result<> executable_graph_destroy(ze_executable_graph_handle_t handle) {
  return destroy<ExecutableGraph>(handle);
}

Result<> executable_graph_get_source_graph(ExecutableGraph& executable, ze_graph_handle_t* output) {
  return give(output, handle_of(executable.source()));
}

Result<> append_graph(CommandList& list, ze_executable_graph_handle_t graph_handle,
                      const void* next, EventHandles events) {
  ExecutableGraph& executable = TRY(lookup<ExecutableGraph>(graph_handle));
  TRY(require_null_next(next));
  const Graph& graph = executable.source();
  const CommandList& recorded_on = *graph.primary_list;
  REQUIRE(list.is_immediate() && list.desc().ordinal == recorded_on.desc().ordinal,
          ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
          "{} is not an immediate list of queue group {}, as the one that was captured",
          list.describe(), recorded_on.desc().ordinal);
  check_same_context(executable, graph.context, list, list.context());
  check_same_device(executable, recorded_on.device(), list, list.device());
  return append_several(list, events, [&] {
    if (list.capture) {
      list.add_recording(graph, {&executable});
    } else {
      executable.run_on(list);
    }
  });
}

}  // namespace gpumock::level_zero
