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
  std::uint64_t in_baseline = 0;
  std::uint64_t processes = 0;
  std::uint64_t calls = 0;
  std::uint64_t launches = 0;
  std::uint64_t launches_without_stand_in = 0;
  std::uint64_t bytes_copied = 0;
  std::uint64_t peak_device_bytes = 0;
};

RunReport read_run_report(const Journal& journal);
// Makes it a part of the run that this process belongs to.
void add_to_own_journal(const RunReport& report);
// The closing lines; empty if there is nothing to say, unless `always`.
std::string summary_text(const RunReport& report, bool always);

}  // namespace gpumock::core
