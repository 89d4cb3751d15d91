#include "mock_level_zero/objects/graph.hpp"

#include "core/sim/driver_threads.hpp"
#include "mock_level_zero/objects/capture.hpp"

namespace gpumock::level_zero {

Graph::Graph(Context& its_context) : core::Graph(graph_kinds), context(its_context) {
  add_parent(context);
}

void Graph::stop_capture() {
  if (capture) capture->end();
}

void Graph::on_death() {
  stop_capture();
  core::Graph::on_death();
  for (auto& callback : std::exchange(destruction_callbacks, {})) {
    core::post_destructor_callback(std::move(callback));
  }
}

}  // namespace gpumock::level_zero
