// A lane is a chain of tasks, each ordered after the one before. A task continues any lane whose
// end it comes after, so there are only as many lanes as there are tasks that nothing orders.
//
// Positions count the tasks of the whole process, in the order that they started. Host time counts
// the occasions on which the host has learnt that some task has finished. All the host's threads
// count as one, which avoids false races.
#pragma once

#include <cstdint>
#include <vector>

#include "core/support/ref.hpp"

namespace gpumock::core {

using HostTime = std::uint64_t;

// The range of host times at which the unfinished tasks were submitted or released.
struct Horizon {
  HostTime oldest = UINT64_MAX;
  HostTime newest = 0;
  std::uint64_t forgotten = 0;  // a position: the tasks up to it are from an earlier test
};
extern constinit Horizon horizon;

class Lane : public RefCounted {
 public:
  explicit Lane(std::uint64_t first_position) : id(first_position) {}

  // How far the host knows that it has got.
  std::uint64_t known() const { return latest_.position; }
  bool was_known(std::uint64_t position, HostTime time) const {
    if (position > latest_.position) return false;
    return latest_.time <= time || position <= settled_ || was_known_earlier(position, time);
  }
  void learn(std::uint64_t position, HostTime now);

  const std::uint64_t id;
  std::uint64_t end = 0;
  bool is_spare = false;

 private:
  struct Lesson {
    std::uint64_t position = 0;
    HostTime time = 0;
  };

  bool was_known_earlier(std::uint64_t position, HostTime time) const;

  std::uint64_t settled_ = 0;
  std::vector<Lesson> earlier_;  // those that only some of the unfinished tasks come after
  Lesson latest_;
};

struct Stamp {
  Ref<Lane> lane;
  std::uint64_t position = 0;

  bool was_known(HostTime time) const {
    return position <= horizon.forgotten || lane->was_known(position, time);
  }
  bool is_known() const { return was_known(UINT64_MAX); }
  // It comes before every task that will ever start, so nothing need remember it.
  bool is_settled() const { return was_known(horizon.oldest); }
  bool ends_its_lane() const { return position == lane->end; }
};

}  // namespace gpumock::core
