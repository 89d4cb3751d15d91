// Whatever runs in place of device code, or runs the code itself.
#pragma once

#include <optional>
#include <string>

#include "core/report/rule.hpp"
#include "core/sim/command.hpp"

namespace gpumock::core {

struct RunResult {
  // A mistake of the application's, which fails the command.
  struct Mishap {
    Rule rule;
    std::string message;
  };

  Footprint footprint;
  std::optional<Mishap> mishap;
};

class KernelRunner {
 public:
  virtual ~KernelRunner() = default;

  // Runs on a worker, without the lock, and perhaps for several launches at once. Each argument's
  // Place::bytes() needs no lock. Whoever drops the last reference to a runner has unlocked too.
  virtual RunResult run(const Launch& launch) const = 0;

  // It may wait for what the host does after the launch, and is then ordered after that, as a host
  // function is. These two need the lock.
  bool waits_for_host = false;
  // The executor's note that a launch took so long that it may have been waiting for the host.
  bool has_outlasted_patience = false;
};

}  // namespace gpumock::core
