// The interface by which the executor runs a launch, for both the engine and stand-ins.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/report/findings.hpp"
#include "core/sim/command.hpp"

namespace gpumock::core {

class UnfinishedRun;

struct RunResult {
  // A mistake of the application's, found without the lock. The executor raises it afterwards.
  struct Mishap {
    Rule rule;
    std::string message;
    std::vector<Evidence> before_launch;  // reported before the launch's own stack
    std::vector<Evidence> after_launch;
    std::uint64_t count = 1;
    const char* command_label = nullptr;  // for the command's own stack, if not the usual one
  };

  Footprint footprint;
  std::vector<Mishap> mishaps;
  bool has_failed = false;
  // The kernel read a flag that the host may have set, so it is ordered as a host function is.
  bool has_polled_host = false;
  // The host may poll any word that the kernel writes, and use atomics concurrently with it.
  bool may_signal_host = false;
  // Every atomic in the footprint modifies memory; none is a mere atomic load.
  bool atomics_all_change = false;
  // The runner has itself updated each storage's undefined and derived bytes.
  bool has_followed_undefined_bytes = false;
  // Set if the kernel is suspended, waiting for a word to change. The other fields are then
  // meaningless.
  std::unique_ptr<UnfinishedRun> rest;
};

// `label` and `origin` are those of the command's own stack. It needs the lock.
void raise(const RunResult::Mishap& mishap, const char* label, SiteId origin);

// These need no lock.
class UnfinishedRun {
 public:
  virtual ~UnfinishedRun() = default;

  // Whether the kernel repeats the same state, which only the host or another command could change.
  virtual bool is_stuck() const = 0;
  // Runs for a little while, and returns whether it has finished.
  virtual bool resume() = 0;
  // Gives the result. If the kernel has not finished, it is abandoned as a deadlock.
  virtual RunResult conclude() = 0;
};

class KernelRunner {
 public:
  virtual ~KernelRunner() = default;

  // Runs without the lock, and perhaps for several launches at once. Each argument's Place::bytes()
  // needs no lock. A stand-in is destroyed without the lock too.
  virtual RunResult run(const Launch& launch) const = 0;

  // Set for a stand-in that may wait for something that the host does after the launch. It is then
  // ordered after that, as a host function is. The executor also sets this once a launch has taken
  // long. Access it under the lock.
  bool waits_for_host = false;
};

}  // namespace gpumock::core
