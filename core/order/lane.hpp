// A lane is a chain of tasks, each ordered after the one before. A task may continue any lane whose
// last task it is ordered after, so the number of lanes grows only with concurrency.
//
// A task's position is its rank among all tasks of the process, in the order that they started.
// Host time advances each time the host learns that a task has finished. All the host's threads
// count as one, which avoids false races.
#pragma once

#include <cstdint>
#include <vector>

#include "core/support/ref.hpp"

namespace gpumock::core {

using HostTime = std::uint64_t;

// The range of host times that unfinished tasks are ordered after: those of their submission, or of
// a signal that they waited for.
struct Horizon {
  HostTime oldest = UINT64_MAX;
  HostTime newest = 0;
  std::uint64_t forgotten = 0;  // a position: the tasks up to it are from an earlier test
};
extern constinit Horizon horizon;

class Lane : public RefCounted {
 public:
  explicit Lane(std::uint64_t first_position) : id(first_position) {}

  // The position of the last task on this lane that the host knows to have finished.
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
  std::vector<Lesson> earlier_;  // older lessons that not all unfinished tasks come after
  Lesson latest_;
};

struct Stamp {
  Ref<Lane> lane;
  std::uint64_t position = 0;

  bool was_known(HostTime time) const {
    return position <= horizon.forgotten || lane->was_known(position, time);
  }
  bool is_known() const { return was_known(UINT64_MAX); }
  // A settled task is ordered before every task that has yet to run, so no history need keep it.
  bool is_settled() const { return was_known(horizon.oldest); }
  bool ends_its_lane() const { return position == lane->end; }
};

}  // namespace gpumock::core
