// Where ZE_experimental_record_replay_graph differs from the extension that replaced it: in the
// order of parameters, and in the codes of its answers.

#include "mock_level_zero/abi/entry_points.hpp"

namespace gpumock::level_zero {
namespace {

Result<> in_experimental_codes(const Result<>& answer) {
  switch (answer.failure().code) {
    case ZE_RESULT_QUERY_TRUE:
      return Failure{ZE_RESULT_QUERY_TRUE_EXP};
    case ZE_RESULT_QUERY_FALSE:
      return Failure{ZE_RESULT_QUERY_FALSE_EXP};
    case ZE_RESULT_ERROR_INVALID_GRAPH:
      return Failure{ZE_RESULT_ERROR_INVALID_GRAPH_EXP};
    default:
      return answer;
  }
}

}  // namespace

Result<> graph_create_exp(Context& context, ze_graph_handle_t* output, const void* next) {
  return graph_create(context, next, output);
}

Result<> list_end_graph_capture_exp(CommandList& list, ze_graph_handle_t* output,
                                    const void* next) {
  return list_end_graph_capture(list, next, output);
}

Result<> graph_instantiate_exp(Graph& graph, ze_executable_graph_handle_t* output,
                               const void* next) {
  return graph_instantiate(graph, next, output);
}

Result<> list_is_graph_capture_enabled_exp(CommandList& list) {
  return in_experimental_codes(list_is_graph_capture_enabled(list));
}

Result<> graph_is_empty_exp(Graph& graph) { return in_experimental_codes(graph_is_empty(graph)); }

}  // namespace gpumock::level_zero
