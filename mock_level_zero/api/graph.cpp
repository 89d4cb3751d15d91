#include "mock_level_zero/objects/graph.hpp"

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/command_list.hpp"

namespace gpumock::level_zero {

Result<> graph_create(Context& context, const void* next, ze_graph_handle_t* output) {
  TRY(require_null_next(next));
  auto& graph = TRY(given(output, "phGraph"));
  graph = handle_of(create<Graph>(context));
  return {};
}

Result<> graph_destroy(ze_graph_handle_t handle) {
  Graph& graph = TRY(lookup_to_destroy<Graph>(handle));
  if (graph.capture) {
    report_mistake(Rule::destroyed_in_use,
                   fmt::format("{} is destroyed while {} is being captured into it",
                               graph.describe(), graph.primary_list->describe()),
                   {&graph});
    graph.stop_capture();
  }
  destroy_object(graph);
  return {};
}

Result<> graph_get_id(Graph& graph, uint64_t* output) { return give(output, graph.graph_id()); }

Result<> graph_get_primary_list(Graph& graph, ze_command_list_handle_t* output) {
  TRY(given(output, "phCommandList"));
  REQUIRE_VALID(graph.primary_list, "nothing has been captured into {}", graph.describe());
  TRY(require_undestroyed(*graph.primary_list, "the graph's primary list"));
  return give(output, handle_of(*graph.primary_list));
}

Result<> graph_set_destruction_callback(Graph& graph, ze_host_function_callback_t callback,
                                        void* data, const void* /*next*/) {
  REQUIRE_VALID(callback, "pfnCallback is null");
  graph.destruction_callbacks.emplace_back([callback, data] { callback(data); });
  return {};
}

Result<> graph_is_empty(Graph& graph) {
  if (graph.has_unjoined_fork) return Failure{ZE_RESULT_ERROR_INVALID_GRAPH};
  return Failure{graph.nodes().empty() ? ZE_RESULT_QUERY_TRUE : ZE_RESULT_QUERY_FALSE};
}

}  // namespace gpumock::level_zero
