// Whatever runs in place of device code, or runs the code itself.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/report/findings.hpp"
#include "core/sim/command.hpp"

namespace gpumock::core {

class UnfinishedRun;

struct RunResult {
  // A mistake of the application's.
  struct Mishap {
    Rule rule;
    std::string message;
    std::vector<Evidence> before_launch;  // in the report, which has the launch's own stack too
    std::vector<Evidence> after_launch;
    std::uint64_t count = 1;
    const char* command_label = nullptr;  // for the command's own stack, if not the usual one
  };

  Footprint footprint;
  std::vector<Mishap> mishaps;
  bool has_failed = false;
  // It has read a flag that the host may have set, and is then ordered as a host function is.
  bool has_polled_host = false;
  // The host may poll any word that it writes, and use atomics beside its own.
  bool may_signal_host = false;
  // Its footprint has no atomic that only reads.
  bool atomics_all_change = false;
  // It has told each storage which bytes it has defined, and which it has derived.
  bool has_followed_undefined_bytes = false;
  // Not null if the kernel is waiting for a word to change. Nothing else here counts until it is.
  std::unique_ptr<UnfinishedRun> rest;
};

// `label` and `origin` are those of the command's own stack. It needs the lock.
void raise(const RunResult::Mishap& mishap, const char* label, SiteId origin);

// These need no lock.
class UnfinishedRun {
 public:
  virtual ~UnfinishedRun() = default;

  // Whether it goes round in a circle, which only the host or another command could break.
  virtual bool is_stuck() const = 0;
  // Runs for a little while, and returns whether it has finished.
  virtual bool resume() = 0;
  // If it has not finished, nothing ever will let it.
  virtual RunResult conclude() = 0;
};

class KernelRunner {
 public:
  virtual ~KernelRunner() = default;

  // Runs without the lock, and perhaps for several launches at once. Each argument's Place::bytes()
  // needs no lock. Whoever drops the last reference to a stand-in has unlocked too.
  virtual RunResult run(const Launch& launch) const = 0;

  // A stand-in may wait for what the host does after the launch, and is then ordered after that, as
  // a host function is. The executor assumes so once a launch has taken long. It needs the lock.
  bool waits_for_host = false;
};

}  // namespace gpumock::core
