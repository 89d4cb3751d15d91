// The end of a run. It falls to `gpumock run`, or without that to the program's first process.
#pragma once

#include <string>

#include "core/process/option_table.hpp"
#include "core/report/run_report.hpp"

namespace gpumock::core {

// The findings that went to a captured or redirected standard error, or were never printed.
std::string describe_unseen_findings(const Options& options, const RunReport& report);

// Notes on the faults and suppressions that had no effect; empty if all had one.
std::string describe_idle_options(const OptionSet& options, const Journal& journal);

// Writes the JSON and the SARIF that the options ask for. If one cannot be written, it says so and
// returns false.
bool write_reports(const Options& options, const RunReport& report, const Ending& ending);

// To standard error even if there is a log file, since that is where GitHub looks.
void print_annotations(const Options& options, const RunReport& report);

// All of those, for the first process. It needs the lock.
void close_run_without_wrapper(const OptionSet& options, const Ending& ending);

}  // namespace gpumock::core
