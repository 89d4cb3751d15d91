// Happens-before, as vector clocks.
#pragma once

#include <span>

#include "core/order/frontier.hpp"

namespace gpumock::core {

// A task, what it waited for, and what the host had waited for when it was submitted.
class Clock {
 public:
  // Starts a task after all of these. It continues `preferred` if it can.
  void start(std::span<const Clock* const> earlier, Lane* preferred);
  // The task comes after all that the host knows now.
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

// The host now knows that a task has finished, and all that came before it.
void learn_clock(const Stamp& own, Frontier* others);
// Between tests, and after a fork: whatever has started is in the past.
void forget_clocks();
// Unless it is null, each of those two ends by calling this.
extern void (*after_host_learns)();

}  // namespace gpumock::core
