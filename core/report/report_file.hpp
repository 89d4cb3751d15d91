// The JSON report of a run.
#pragma once

#include <string>

#include "core/report/run_report.hpp"

namespace gpumock::core {

// These throw InputError, and need no lock.
void write_report_file(const std::string& path, const RunReport& report, const Ending& ending);
void write_report_file(const std::string& path, const std::string& text);

// Without `gpumock run`, a process keeps the file of the `json` option itself, if there is one.
void update_report_file(const Ending& ending = {});
// These two leave the file whole, but a large one behind in its counts and in what was dismissed,
// since writing it anew each time would take quadratic time.
void add_to_report_file(const Finding& finding, bool is_in_journal);
void note_dismissal_in_report_file();

}  // namespace gpumock::core
