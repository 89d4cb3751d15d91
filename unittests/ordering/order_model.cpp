#include "unittests/ordering/order_model.hpp"

#include <gpumock/control.h>
#include <gpumock/findings.hpp>
#include <gpumock/fixture.hpp>

namespace gpumock::tests {
namespace {

bool conflict(const ModelAccess& a, const ModelAccess& b) {
  return a.buffer == b.buffer && (a.writes || b.writes) && a.offset < b.offset + b.size &&
         b.offset < a.offset + a.size;
}

}  // namespace

std::vector<bool> OrderModel::ancestors_of(Node node) const {
  std::vector<bool> seen(nodes_.size());
  for (Nodes to_visit{node}; !to_visit.empty();) {
    const Node next = to_visit.back();
    to_visit.pop_back();
    if (seen[next]) continue;
    seen[next] = true;
    to_visit.insert(to_visit.end(), nodes_[next].after.begin(), nodes_[next].after.end());
  }
  return seen;
}

bool OrderModel::reaches(Node from, Node to) const { return ancestors_of(to)[from]; }

bool OrderModel::races_with_earlier(Node node) const {
  const std::vector<bool> before = ancestors_of(node);
  for (Node other = 0; other < node; ++other) {
    for (const ModelAccess& mine : nodes_[node].accesses) {
      for (const ModelAccess& theirs : nodes_[other].accesses) {
        if (conflict(mine, theirs) && !before[other] && !reaches(node, other)) return true;
      }
    }
  }
  return false;
}

bool OrderModel::has_race() const {
  for (Node node = 0; node < nodes_.size(); ++node) {
    if (races_with_earlier(node)) return true;
  }
  return false;
}

std::vector<ModelAccess> OrderModel::choose_accesses(const Nodes& after) {
  const std::size_t size = 1 + below(model_buffer_size / 2);
  const std::size_t target = below(model_buffers);
  std::vector<ModelAccess> accesses;
  if (below(2) == 0) accesses.push_back({1 - target, below(model_buffer_size - size + 1), size});
  accesses.push_back({target, below(model_buffer_size - size + 1), size, true});
  const bool races = races_with_earlier(add_command(after, accesses));
  nodes_.pop_back();
  if (!races) return accesses;
  if (races_left_ == 0 || below(4) != 0) return {};
  --races_left_;
  return accesses;
}

OrderModel::Node OrderModel::add_command(Nodes after, std::vector<ModelAccess> accesses) {
  after.push_back(host_);
  nodes_.push_back({std::move(after), std::move(accesses)});
  return nodes_.size() - 1;
}

OrderModel::Node OrderModel::add_signal() { return add_command({}); }

void OrderModel::host_signals(Node signal) { nodes_[signal].after.push_back(host_); }

void OrderModel::host_waits_for(Nodes nodes) { host_ = add_command(std::move(nodes)); }

void compare_with_model(unsigned seeds, const std::function<void(OrderModel&)>& program) {
  set_option("stacks", "off");
  allow_findings("unflushed-wait");
  unsigned racy_programs = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    for (const std::string schedule : {"eager", "lazy", "random"}) {
      OrderModel model(seed);
      gpumock_begin_round();
      set_option("schedule", schedule);
      set_option("seed", std::to_string(seed));
      program(model);
      gpumock_end_round();
      std::string races;
      for (const Finding& finding : take_findings()) {
        if (finding.rule == "race") races += finding.report;
        EXPECT_TRUE(finding.rule == "race" || finding.rule == "unflushed-wait") << finding;
      }
      const bool has_race = model.has_race();
      ASSERT_EQ(!races.empty(), has_race) << "seed " << seed << ", " << schedule << "\n" << races;
      if (has_race && schedule == "eager") ++racy_programs;
    }
  }
  EXPECT_GT(racy_programs, seeds / 5);
  EXPECT_LE(racy_programs, seeds / 2);
}

}  // namespace gpumock::tests
