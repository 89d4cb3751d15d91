#include "mock_level_zero/objects/executable_graph.hpp"

namespace gpumock::level_zero {

ExecutableGraph::ExecutableGraph(Graph& graph) : Executable(kind, graph), source_(graph) {
  add_parent(graph);
}

void ExecutableGraph::run_on(CommandList& list) {
  list.run(plan(), describe(), {this}, last_run_);
  last_run_ = list.ends();
}

}  // namespace gpumock::level_zero
