#include "core/report/run_report.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>

#include "core/report/finding_json.hpp"
#include "core/report/journal.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

using CountsByRule = std::map<std::string, std::uint64_t>;

std::uint64_t total_of(const CountsByRule& counts) {
  std::uint64_t total = 0;
  for (const auto& [rule, count] : counts) total += count;
  return total;
}

std::string tally(const CountsByRule& counts, std::string_view noun) {
  std::vector<std::string> parts;
  for (const auto& [rule, count] : counts) parts.push_back(fmt::format("{} {}", count, rule));
  const std::string total = counted(total_of(counts), noun);
  return parts.empty() ? total : fmt::format("{} ({})", total, join(parts, ", "));
}

std::string summary_text(const CountsByRule& errors, const CountsByRule& warnings,
                         const Journal::Counters& counters) {
  std::string text;
  if (!errors.empty() || !warnings.empty() || counters.suppressed != 0) {
    text +=
        fmt::format("gpumock: summary: {}, {}", tally(errors, "error"), tally(warnings, "warning"));
    if (counters.suppressed != 0)
      text += fmt::format(", {} suppressed", counters.suppressed.load());
    text += '\n';
  }
  if (counters.errors_lost != 0) {
    text += fmt::format("gpumock: note: the report had no room for {} more\n",
                        counted(counters.errors_lost, "error"));
  }
  if (counters.launches_without_stand_in != 0) {
    text += fmt::format("gpumock: note: {} had no stand-in, and computed nothing\n",
                        counted(counters.launches_without_stand_in, "kernel launch"));
  }
  if (counters.processes == 0) text += "gpumock: note: no process reached a fake driver\n";
  return text;
}

}  // namespace

RunReport read_run_report(const Journal& journal, const Ending& ending) {
  Json findings = Json::array();
  CountsByRule errors;
  CountsByRule warnings;
  for (const Finding& finding : findings_in(journal)) {
    findings.push_back(finding_to_json(finding));
    ++(finding.severity == Severity::error ? errors
                                           : warnings)[std::string(rule_row(finding.rule).id)];
  }
  const Journal::Counters& counters = journal.counters();
  const std::uint64_t error_total = total_of(errors) + counters.errors_lost;
  Json summary = {{"errors", error_total},
                  {"warnings", total_of(warnings)},
                  {"suppressed", counters.suppressed.load()},
                  {"processes", counters.processes.load()},
                  {"calls", journal.calls()},
                  {"launches", counters.launches.load()},
                  {"launches_without_stand_in", counters.launches_without_stand_in.load()},
                  {"exit_status", number_or_null(ending.exit_status)},
                  {"signal", number_or_null(ending.signal)}};
  const Json report = {{"version", report_format_version},
                       {"findings", std::move(findings)},
                       {"summary", std::move(summary)}};
  return {error_total, json_text(report, 2) + '\n', summary_text(errors, warnings, counters)};
}

void write_report_file(const std::string& path, const std::string& json) {
  std::FILE* file = std::fopen(path.c_str(), "we");
  const bool written = file && std::fwrite(json.data(), 1, json.size(), file) == json.size();
  const bool closed = file && std::fclose(file) == 0;
  if (!written || !closed) {
    const char* why = std::strerror(errno);
    throw InputError(fmt::format("cannot write the report {}: {}", printable(path), why));
  }
}

}  // namespace gpumock::core
