// The timeline by itself, with no executor and no fake, as a layer over a real driver would use it.
#include "core/order/timeline.hpp"

#include <bitset>
#include <random>

#include <gpumock/gtest.hpp>

#include "core/os/lock.hpp"

namespace gpumock::tests {
namespace {

using core::Ref;
using core::Task;
using core::timeline;

class BareQueue : public core::Queue {
 public:
  static constexpr core::Kind kind{"bare queue"};
  explicit BareQueue(bool in_order) : Queue(kind, in_order) {}
};

Ref<Task> add_task(core::Queue& queue, const core::Tasks& needs = {}) {
  return timeline().add(queue, new core::Activity, std::make_unique<core::Pending>(), needs, {});
}

// A random program, beside the plain closure of what comes before each of its tasks.
class RandomTimeline {
 public:
  static constexpr std::size_t size = 400;

  explicit RandomTimeline(unsigned seed) : random_(seed) {
    for (unsigned i = 0, count = 1 + pick(60); i < count; ++i) {
      queues_.push_back({&core::create_with_handle<BareQueue>(nullptr, pick(3) != 0)});
    }
  }
  ~RandomTimeline() {
    for (const Line& line : queues_) line.queue->release();
  }

  void play() {
    const unsigned eagerness = 1 + pick(8);
    while (nodes_.size() < size) {
      add();
      for (unsigned step = pick(eagerness + 1); step > 0; --step) advance(pick_recent());
      if (pick(6) == 0) learn(pick_recent());
    }
    for (std::size_t index = 0; index < 2 * size; ++index) advance(index / 2);
  }

 private:
  using Set = std::bitset<size>;
  struct Node {
    Ref<Task> task;
    std::vector<std::size_t> needs;
    Set before;
  };
  struct Line {
    BareQueue* queue;
    std::optional<std::size_t> last;
  };

  unsigned pick(std::size_t bound) { return random_() % bound; }
  std::size_t pick_recent() {
    return nodes_.size() - 1 - pick(std::min<std::size_t>(nodes_.size(), pick(2) ? 12 : size));
  }

  void add() {
    if (pick(25) == 0) {
      return nodes_.push_back(
          {core::Timeline::add_gate(nullptr, std::make_unique<core::Pending>())});
    }
    Node node{.before = known_};
    core::Tasks needs;
    for (unsigned count = nodes_.empty() ? 0 : pick(pick(10) == 0 ? 30 : 3); count > 0; --count) {
      needs.push_back(nodes_[node.needs.emplace_back(pick_recent())].task);
    }
    Line& line = queues_[pick(queues_.size())];
    if (line.last && line.queue->is_in_order()) node.needs.push_back(*line.last);
    line.last = nodes_.size();
    node.task = add_task(*line.queue, needs);
    nodes_.push_back(node);
  }

  // Starts the task, finishes it, or takes a step with something that it waits for.
  void advance(std::size_t index) {
    Node& node = nodes_[index];
    if (node.task->is_finished()) return;
    for (const std::size_t need : node.needs) {
      if (!nodes_[need].task->is_finished()) return advance(need);
    }
    if (!node.task->activity()) {
      node.before = known_;
      timeline().open_gate(*node.task, core::TaskError::none);
      known_.set(index);
    } else if (node.task->clock().has_started()) {
      compare(index);
      timeline().finish(*node.task, core::TaskError::none);
    } else {
      for (const std::size_t need : node.needs) (node.before |= nodes_[need].before).set(need);
      timeline().start(*node.task);
      compare(index);
    }
  }

  void compare(std::size_t index) const {
    for (std::size_t other = 0; other < nodes_.size(); ++other) {
      const core::Clock& clock = nodes_[other].task->clock();
      if (other == index || !clock.has_started()) continue;
      ASSERT_EQ(nodes_[index].task->clock().includes(clock.own()), nodes_[index].before[other])
          << other << " before " << index;
      ASSERT_EQ(clock.own().is_known(), known_[other]) << other;
    }
  }

  void learn(std::size_t index) {
    core::Timeline::learn(*nodes_[index].task);
    if (nodes_[index].task->is_finished()) (known_ |= nodes_[index].before).set(index);
  }

  std::mt19937 random_;
  std::vector<Line> queues_;
  std::vector<Node> nodes_;
  Set known_;
};

using BareTimeline = FakeTest;

TEST_F(BareTimeline, ClocksAgreeWithReachability) {
  const core::MachineLock lock;
  for (unsigned seed = 1; seed <= 25 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomTimeline(seed).play();
  }
}

// Two unordered tasks each touch every second word.
void interleave(core::AccessKind first, core::AccessKind second, std::size_t shift) {
  const core::MachineLock lock;
  auto& queue = core::create_with_handle<BareQueue>(nullptr, false);
  core::TrackedBytes bytes;
  for (const auto& [kind, offset] : {std::pair{first, std::size_t{0}}, std::pair{second, shift}}) {
    const Ref<Task> task = add_task(queue);
    timeline().start(*task);
    timeline().finish(*task, core::TaskError::none,
                      {{nullptr, &bytes, offset, {{4, 16}, 8}, kind}});
  }
  queue.release();
}

TEST_F(BareTimeline, FootprintsRaceOnlyOnSharedBytesAndNotAmongReadsOrAtomics) {
  using enum core::AccessKind;
  for (const core::AccessKind first : {read, atomic, write}) {
    for (const core::AccessKind second : {read, atomic, write}) {
      interleave(first, second, 4);
      if (first == second && first != write) {
        interleave(first, second, 0);
        EXPECT_THAT(findings(), testing::IsEmpty());
      } else {
        EXPECT_THAT(findings(), testing::IsEmpty());
        EXPECT_FINDING("race", interleave(first, second, 3));
      }
    }
  }
}

}  // namespace
}  // namespace gpumock::tests
