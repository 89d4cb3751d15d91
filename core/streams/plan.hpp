// A snapshot of a graph, which outlives it and is what a launch runs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/sim/conditions.hpp"
#include "core/streams/graph.hpp"

namespace gpumock::core {

// Why a graph cannot update a plan. The nodes are the new graph's, and may be null.
struct Mismatch {
  enum class Reason { topology, node_type, parameters };

  Reason reason = Reason::topology;
  Node* node = nullptr;
  Node* from = nullptr;
  int detail = 0;  // for `parameters`, what the API's own comparison returned
};

class Plan {
 public:
  struct Step {
    Work work;
    std::uint64_t node_id = 0;  // of the node that was instantiated
    std::vector<std::size_t> dependencies;
    bool is_leaf = false;
    bool enabled = true;
    std::shared_ptr<Plan> child;
    std::shared_ptr<ConditionValue> condition;  // of a conditional node
  };

  // Returns 0 if the new work may replace the old.
  using Comparison = std::function<int(const Work& old_work, const Work& new_work)>;

  // The graph must have no cycle.
  explicit Plan(const Graph& graph);

  // In the order of the nodes.
  const std::vector<Step>& steps() const { return steps_; }
  Step& step(std::size_t index) { return steps_[index]; }
  // Indices of steps, each after its dependencies.
  const std::vector<std::size_t>& order() const { return order_; }
  // Searches its children too. Null if the node was not instantiated.
  Step* find(const Node& node);
  // Visits the steps of child plans too, in an order in which they can run.
  void for_each_step(const std::function<void(const Step&)>& visit) const;
  // A copy that later updates leave alone. `change` gets each of its steps, and that step's index.
  std::shared_ptr<Plan> snapshot(const std::function<void(Step&, std::size_t)>& change) const;

  // Takes over the work of a graph of the same shape, all or nothing.
  std::optional<Mismatch> update(const Graph& graph, const Comparison& compare);

 private:
  using Pairs = std::vector<std::pair<Step*, const Node*>>;
  std::optional<Mismatch> pair_with(const Graph& graph, const Comparison& compare, Pairs& pairs);

  std::vector<Step> steps_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> leaves_;
};

// A node on a cycle of the graph or of a child; null if there is none.
Node* find_cycle(const Graph& graph);

}  // namespace gpumock::core
