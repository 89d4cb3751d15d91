#include "core/streams/executable.hpp"

#include "core/sim/executor.hpp"
#include "core/streams/replay.hpp"
#include "core/streams/stream.hpp"

namespace gpumock::core {
namespace {

void collect_kept_objects(const Graph& graph, KeptObjects& kept) {
  kept.add_all(graph.kept);
  for (const Node* node : graph.nodes()) {
    if (node->child()) collect_kept_objects(*node->child(), kept);
  }
}

// The conditions get their first values when `start` has run.
std::shared_ptr<Conditions> begin_conditions(const Plan& plan, Task& start) {
  auto conditions = std::make_shared<Conditions>();
  plan.for_each_step([&](const Plan::Step& step) {
    if (!step.condition) return;
    const Condition& condition = step.work.branching()->condition;
    conditions->by_handle[condition.handle] = step.condition;
    if (!condition.first_value) return;
    executor().watch(start, Progress::finished,
                     [value = step.condition, first = *condition.first_value] { *value = first; });
  });
  return conditions;
}

}  // namespace

Executable::Executable(const Kind& kind, Graph& graph)
    : Object(kind),
      plan_(graph),
      graph_(&graph),
      owns_memory_(graph.has_memory_nodes()),
      has_conditions_(!graph.conditions.empty()) {
  ++graph.executables;
  if (owns_memory_) ++graph.executables_with_memory;
  keep_objects_of(graph);
}

void Executable::keep_objects_of(const Graph& graph) {
  KeptObjects kept;
  collect_kept_objects(graph, kept);
  kept_ = std::move(kept);
}

void Executable::upload(Stream& stream) {
  last_launch_ = stream.enqueue({}, last_launch_ ? Tasks{last_launch_} : Tasks{});
}

void Executable::launch(Stream& stream) {
  upload(stream);
  const auto conditions = has_conditions_ ? begin_conditions(*plan_, *last_launch_) : nullptr;
  last_launch_ = stream.enqueue(
      {}, replay(*plan_, stream, {last_launch_}, describe(), {.conditions = conditions}));
  if (kept_.empty()) return;
  // The watcher holds the objects until the launch is over. Their destructors tell the host so.
  executor().watch(*last_launch_, Progress::finished,
                   [kept = kept_, end = last_launch_.get()] { Timeline::learn(*end); });
}

void Executable::on_death() {
  --graph_->executables;
  if (owns_memory_) --graph_->executables_with_memory;
  plan_.reset();
  kept_ = {};
}

}  // namespace gpumock::core
