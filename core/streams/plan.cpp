#include "core/streams/plan.hpp"

#include <algorithm>
#include <deque>
#include <queue>
#include <unordered_set>

namespace gpumock::core {
namespace {

// The oldest of the ready nodes comes first, so that a recorded list keeps its order: a wait for an
// event must not overtake the signal before it. Leaves out the nodes on a cycle or behind one.
std::vector<Node*> in_running_order(const Graph& graph) {
  std::vector<std::size_t> waiting_for;
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (const Node* node : graph.nodes()) {
    if (node->dependencies().empty()) ready.push(waiting_for.size());
    waiting_for.push_back(node->dependencies().size());
  }
  std::vector<Node*> order;
  while (!ready.empty()) {
    order.push_back(graph.nodes()[ready.top()]);
    ready.pop();
    for (const Link& link : order.back()->dependents()) {
      const std::size_t index = graph.index_of(*link.node);
      if (--waiting_for[index] == 0) ready.push(index);
    }
  }
  return order;
}

}  // namespace

Node* find_cycle(const Graph& graph) {
  const std::vector<Node*> order = in_running_order(graph);
  if (order.size() == graph.nodes().size()) {
    for (const Node* node : order) {
      if (Node* found = node->child() ? find_cycle(*node->child()) : nullptr) return found;
    }
    return nullptr;
  }
  // Every node that was left out waits for another such node, so walking back comes round.
  const std::unordered_set<const Node*> runnable(order.begin(), order.end());
  const auto is_stuck = [&](const Node* node) { return !runnable.contains(node); };
  Node* node = *std::ranges::find_if(graph.nodes(), is_stuck);
  for (std::unordered_set<const Node*> seen; seen.insert(node).second;) {
    node = std::ranges::find_if(node->dependencies(), is_stuck, &Link::node)->node;
  }
  return node;
}

Plan::Plan(const Graph& graph) {
  steps_.reserve(graph.nodes().size());
  for (const Node* node : graph.nodes()) {
    steps_.push_back({node->work, node->identity().id, {}, node->dependents().empty()});
    Step& step = steps_.back();
    for (const Link& link : node->dependencies()) {
      step.dependencies.push_back(graph.index_of(*link.node));
    }
    if (node->child()) step.child = std::make_shared<Plan>(*node->child());
    if (node->work.branching()) step.condition = std::make_shared<ConditionValue>();
  }
  for (const Node* node : in_running_order(graph)) order_.push_back(graph.index_of(*node));
  for (const Node* node : graph.leaves()) leaves_.push_back(graph.index_of(*node));
}

Plan::Step* Plan::find(const Node& node) {
  const auto own = std::ranges::lower_bound(steps_, node.identity().id, {}, &Step::node_id);
  if (own != steps_.end() && own->node_id == node.identity().id) return &*own;
  for (Step& step : steps_) {
    if (Step* found = step.child ? step.child->find(node) : nullptr) return found;
  }
  return nullptr;
}

void Plan::for_each_step(const std::function<void(const Step&)>& visit) const {
  for (const std::size_t index : order_) {
    visit(steps_[index]);
    if (steps_[index].child) steps_[index].child->for_each_step(visit);
  }
}

std::shared_ptr<Plan> Plan::snapshot(const std::function<void(Step&, std::size_t)>& change) const {
  auto copy = std::make_shared<Plan>(*this);
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    Step& step = copy->steps_[index];
    change(step, index);
    if (step.child) step.child = step.child->snapshot(change);
  }
  return copy;
}

// As NVIDIA's driver does: leaves are paired in their order, and dependencies by their position.
std::optional<Mismatch> Plan::pair_with(const Graph& graph, const Comparison& compare,
                                        Pairs& pairs) {
  using Reason = Mismatch::Reason;
  if (graph.nodes().size() != steps_.size()) return Mismatch{};
  std::vector<Node*> partner_of_step(steps_.size());
  std::unordered_set<const Node*> paired;
  std::deque<std::size_t> to_visit;
  const auto pair = [&](std::size_t index, Node* node) {
    if (partner_of_step[index] || !paired.insert(node).second)
      return partner_of_step[index] == node;
    partner_of_step[index] = node;
    to_visit.push_back(index);
    return true;
  };

  auto leaf = leaves_.begin();
  for (Node* node : graph.leaves()) {
    if (leaf == leaves_.end()) return Mismatch{Reason::topology, node};
    pair(*leaf++, node);
  }
  if (leaf != leaves_.end()) return Mismatch{};

  for (; !to_visit.empty(); to_visit.pop_front()) {
    Step& step = steps_[to_visit.front()];
    Node* node = partner_of_step[to_visit.front()];
    if (node->dependencies().size() != step.dependencies.size())
      return Mismatch{Reason::topology, node};
    for (std::size_t i = 0; i < step.dependencies.size(); ++i) {
      Node* from = node->dependencies()[i].node;
      if (!pair(step.dependencies[i], from)) return Mismatch{Reason::topology, node, from};
    }
    if (node->work.type != step.work.type) return Mismatch{Reason::node_type, node};
    if (const int detail = compare(step.work, node->work)) {
      return Mismatch{Reason::parameters, node, nullptr, detail};
    }
    if (step.child) {
      if (auto mismatch = step.child->pair_with(*node->child(), compare, pairs)) return mismatch;
    }
    pairs.emplace_back(&step, node);
  }
  return std::nullopt;
}

std::optional<Mismatch> Plan::update(const Graph& graph, const Comparison& compare) {
  Pairs pairs;
  if (auto mismatch = pair_with(graph, compare, pairs)) return mismatch;
  for (const auto& [step, node] : pairs) step->work = node->work;
  return std::nullopt;
}

}  // namespace gpumock::core
