// What a journal adds up to: the JSON report and the closing summary.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpumock::core {

class Journal;
struct Finding;

// How the program ended. Both are empty while it runs.
struct Ending {
  std::optional<int> exit_status;
  std::optional<int> signal;
};

struct RunReport {
  std::uint64_t errors = 0;
  std::string json;
  std::string summary;  // lines for standard error; empty if there is nothing to say
};

std::string to_journal_text(Finding finding);
RunReport read_run_report(const Journal& journal, const Ending& ending);

// Throws InputError.
void write_report_file(const std::string& path, const std::string& json);

}  // namespace gpumock::core
