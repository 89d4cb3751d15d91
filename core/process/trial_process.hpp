// One run of a sweep: a forked process with a journal and a process group of its own, and no input
// or output.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>

#include "core/report/journal.hpp"
#include "core/report/run_report.hpp"

namespace gpumock::core {

// For a handler of pthread_atfork. A trial stands for the process itself, and so may go on using a
// driver that a fork would lose.
bool is_forking_a_trial();

class TrialProcess {
 public:
  // `body` runs in the child, and gives its exit status. Throws std::system_error.
  TrialProcess(const std::function<int(const Journal&)>& body, bool lists_fallible_calls);
  TrialProcess(const TrialProcess&) = delete;
  TrialProcess& operator=(const TrialProcess&) = delete;
  // Kills whatever is left of it.
  ~TrialProcess();

  // Empty while it runs.
  std::optional<Ending> ending() const;
  std::chrono::steady_clock::duration age() const {
    return std::chrono::steady_clock::now() - started_;
  }
  const Journal& journal() const { return journal_; }

 private:
  Journal journal_ = Journal::create_shared();
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  pid_t process_ = 0;
};

}  // namespace gpumock::core
