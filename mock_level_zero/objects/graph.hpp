#pragma once

#include "mock_level_zero/objects/command_list.hpp"

namespace gpumock::level_zero {

class Graph : public core::Graph {
 public:
  using Handle = ze_graph_handle_t;
  static constexpr core::GraphKinds graph_kinds{{"ze_graph_handle_t", "destroyed"},
                                                recording_kinds.node};
  static constexpr const core::Kind& kind = graph_kinds.graph;
  static constexpr const char* role = "hGraph";

  explicit Graph(Context& its_context);

  // Ends the capture into it, if there is one.
  void stop_capture();

  Context& context;
  Capture* capture = nullptr;
  Ref<CommandList> primary_list;  // null until a capture begins
  bool has_unjoined_fork = false;
  std::vector<std::function<void()>> destruction_callbacks;

 private:
  void on_death() override;
};

}  // namespace gpumock::level_zero
