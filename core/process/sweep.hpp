// Fails each fallible call of a program in turn, and sees what that leads to.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/calls/fallible_calls.hpp"
#include "core/report/run_report.hpp"

namespace gpumock::core {

enum class Verdict {
  handled,
  not_reached,  // this time the program did not make the call
  error_exit,   // it gave up, and what it held then is no leak
  warned,
  found,
  complained,  // the body of a test did
  crashed,
  hung,
};

struct Trial {
  FallibleCall call;
  Verdict verdict = Verdict::handled;
  Ending ending;
  std::string_view sanitizer_report;  // that stopped it: "an AddressSanitizer error"
  std::vector<Finding> findings;      // those that the run with no fault lacks
  std::string complaint;

  bool is_problem() const { return verdict >= Verdict::found; }
};

struct SweepSettings {
  // Runs in a forked child, and gives its exit status. `fault` is empty for the first run.
  std::function<int(const Journal& journal, const std::string& fault)> run;
  unsigned jobs = 0;  // 0 for one a processor
  // Without one, a run with a fault may take ten times as long as the first, and 5 seconds more.
  std::optional<std::chrono::milliseconds> time_limit;
  std::optional<std::chrono::milliseconds> first_time_limit;
  bool warnings_fail = false;
  // Called often. It returns false to stop the sweep.
  std::function<bool(std::size_t done, std::size_t total)> on_progress;
};

struct Sweep {
  Trial without_fault;  // unless it is `handled`, nothing else has run
  std::size_t planned = 0;
  std::vector<Trial> trials;  // those that ended, in the order of the calls
  std::chrono::milliseconds time_limit{};

  std::size_t count(Verdict verdict) const;
  std::size_t problems() const;
};

Sweep sweep_faults(const SweepSettings& settings);

// In a run: something went wrong that is no finding.
void complain_to_sweep(const Journal& journal, const std::string& text);

}  // namespace gpumock::core
