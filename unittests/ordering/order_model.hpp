// Happens-before by brute force, to compare the race detector with.
#pragma once

#include <cstddef>
#include <functional>
#include <random>
#include <vector>

namespace gpumock::tests {

inline constexpr std::size_t model_buffers = 2;
inline constexpr std::size_t model_buffer_size = 16;

struct ModelAccess {
  std::size_t buffer = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
  bool writes = false;
};

// Nodes are commands, signals, and the moments of the host between its waits.
class OrderModel {
 public:
  using Node = std::size_t;
  using Nodes = std::vector<Node>;

  explicit OrderModel(unsigned seed) : random_(seed), races_left_(seed % 2) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }
  // For a command after these: none, a fill's, or a copy's source and destination. So that the
  // verdict hangs on one edge, a program gets at most one command that races when it is enqueued.
  std::vector<ModelAccess> choose_accesses(const Nodes& after);

  Node add_command(Nodes after, std::vector<ModelAccess> accesses = {});
  Node add_signal();
  void host_signals(Node signal);
  void host_waits_for(Nodes nodes);

  bool reaches(Node from, Node to) const;
  bool has_race() const;

 private:
  struct Entry {
    Nodes after;
    std::vector<ModelAccess> accesses;
  };

  std::vector<bool> ancestors_of(Node node) const;
  bool races_with_earlier(Node node) const;

  std::mt19937 random_;
  unsigned races_left_;
  std::vector<Entry> nodes_{1};
  Node host_ = 0;
};

// `program` makes its calls and mirrors them in the model. Each seed runs under each schedule.
void compare_with_model(unsigned seeds, const std::function<void(OrderModel&)>& program);

}  // namespace gpumock::tests
