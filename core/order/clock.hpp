// Happens-before, as vector clocks.
#pragma once

#include <span>

#include "core/order/frontier.hpp"

namespace gpumock::core {

// The set of tasks that happen before a task: the task itself, its dependencies, and those that the
// host had waited for when it was submitted.
class Clock {
 public:
  // Orders the task after all of `earlier`, and puts it on a lane: `preferred`, if possible.
  void start(std::span<const Clock* const> earlier, Lane* preferred);
  // Orders the task after every task that the host now knows to have finished.
  void follow_host();

  bool has_started() const { return own_.position != 0; }
  const Stamp& own() const { return own_; }
  Frontier* others() const { return others_.get(); }
  HostTime host_time() const { return host_time_; }
  bool includes(const Stamp& stamp) const;

 private:
  Ref<Frontier> join_all(std::span<const Clock* const> clocks, const Clock* except) const;
  Lane* find_lane(Lane* preferred) const;

  Stamp own_;
  Ref<Frontier> others_;
  HostTime host_time_ = 0;
};

// Records that the host now knows the task with this clock, and all before it, to have finished.
void learn_clock(const Stamp& own, Frontier* others);
// Orders every task that has started before all later ones. Call it between tests and after a fork.
void forget_clocks();
// If set, learn_clock() calls this when the host has learnt something new, and forget_clocks()
// always does.
extern void (*after_host_learns)();

}  // namespace gpumock::core
