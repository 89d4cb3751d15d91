#pragma once

#include "core/streams/executable.hpp"
#include "mock_level_zero/objects/graph.hpp"

namespace gpumock::level_zero {

class ExecutableGraph : public core::Executable {
 public:
  KNOWN_BY(ze_executable_graph_handle_t, "destroyed", "hGraph");

  explicit ExecutableGraph(Graph& graph);

  Graph& source() const { return source_; }
  // After its own last run, on whichever list that was.
  void run_on(CommandList& list);

 private:
  Graph& source_;
  core::Tasks last_run_;
};

}  // namespace gpumock::level_zero
