// Ends what an interrupted run or sweep has left running. A daemon, which has moved to a session of
// its own, is spared.
#pragma once

#include <functional>

#include "cli/side_process.hpp"

namespace gpumock::cli {

struct Interruption {
  int signal = 0;
  bool reached_group = false;
};

// Sends the signal to those that it has not reached, and kills those that do not end in time.
void interrupt_leftovers(const Interruption& interruption);
void kill_leftovers();

// Acts for this process if that is killed: it kills the leftovers, and then runs `clean_up`.
class Watchdog {
 public:
  explicit Watchdog(const std::function<void()>& clean_up);

 private:
  SideProcess process_;
};

}  // namespace gpumock::cli
