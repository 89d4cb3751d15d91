// An instantiated graph.
#pragma once

#include <optional>

#include "core/order/task.hpp"
#include "core/streams/plan.hpp"

namespace gpumock::core {

class Stream;

class Executable : public Object {
 public:
  Executable(const Kind& kind, Graph& graph);

  // Valid only while the executable is live.
  Plan& plan() { return *plan_; }
  std::uint64_t graph_id() const { return graph_->graph_id(); }
  // Replaces the user objects that the executable keeps by those of this graph and its children.
  void keep_objects_of(const Graph& graph);

  // Enqueues the work as it is now, after any earlier launch. Every object that a node uses is
  // checked again; a node that uses a dead one is reported, and does not run.
  void launch(Stream& stream);
  // Does no work, but is ordered among the executable's launches as a launch would be.
  void upload(Stream& stream);

 protected:
  void on_death() override;

 private:
  std::optional<Plan> plan_;
  Ref<Graph> graph_;
  bool owns_memory_;
  bool has_conditions_;
  KeptObjects kept_;
  Ref<Task> last_launch_;
};

}  // namespace gpumock::core
