// What a journal adds up to. This needs no lock.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/report/finding.hpp"
#include "core/report/journal.hpp"

namespace gpumock::core {

// How the program ended. Both are empty while it runs.
struct Ending {
  std::optional<int> exit_status;
  std::optional<int> signal;
};

struct RunReport {
  std::vector<Finding> findings;
  std::uint64_t errors = 0;  // also those that were lost
  std::uint64_t warnings = 0;
  std::uint64_t errors_lost = 0;
  std::uint64_t suppressed = 0;
  std::uint64_t processes = 0;
  std::uint64_t calls = 0;
  std::uint64_t launches = 0;
  std::uint64_t launches_without_stand_in = 0;
};

RunReport read_run_report(const Journal& journal);
// The closing lines for standard error; empty if there is nothing to say.
std::string summary_text(const RunReport& report);

}  // namespace gpumock::core
