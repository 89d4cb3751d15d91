#include "core/report/run_report.hpp"

#include <fmt/core.h>

#include <map>

#include "core/os/memory_limits.hpp"
#include "core/report/finding_records.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// "3 errors (2 leak, 1 race)"
std::string tally(const RunReport& report, Severity severity) {
  std::map<std::string_view, std::uint64_t> by_rule;
  std::uint64_t count = 0;
  for (const Finding& finding : report.findings) {
    if (finding.severity != severity) continue;
    ++by_rule[rule_row(finding.rule).id];
    ++count;
  }
  std::vector<std::string> parts;
  parts.reserve(by_rule.size());
  for (const auto& [rule, own] : by_rule) parts.push_back(fmt::format("{} {}", own, rule));
  const std::string total = counted(count, severity_name(severity));
  return parts.empty() ? total : fmt::format("{} ({})", total, join(parts, ", "));
}

}  // namespace

RunReport read_run_report(const Journal& journal) {
  const Journal::Counters& counters = journal.counters();
  RunReport report{.findings = findings_in(journal),
                   .errors_lost = counters.errors_lost,
                   .suppressed = counters.suppressed,
                   .processes = counters.processes,
                   .calls = journal.calls(),
                   .launches = counters.launches,
                   .launches_without_stand_in = counters.launches_without_stand_in};
  report.errors = report.errors_lost;
  for (const Finding& finding : report.findings) {
    ++(finding.severity == Severity::error ? report.errors : report.warnings);
  }
  return report;
}

std::string summary_text(const RunReport& report) {
  std::string text;
  if (!report.findings.empty() || report.suppressed != 0) {
    text += fmt::format(
        "gpumock: summary: {}, {}{}\n", tally(report, Severity::error),
        tally(report, Severity::warning),
        report.suppressed == 0 ? "" : fmt::format(", {} suppressed", report.suppressed));
  }
  if (report.errors_lost != 0) {
    text += fmt::format("gpumock: note: the report had no room for {} more{}\n",
                        counted(report.errors_lost, "error"), describe_memory_limits());
  }
  if (report.launches_without_stand_in != 0) {
    text += fmt::format("gpumock: note: {} had no stand-in and did not run\n",
                        counted(report.launches_without_stand_in, "kernel launch"));
  }
  if (report.processes == 0) text += "gpumock: note: no process reached a fake driver\n";
  return text;
}

}  // namespace gpumock::core
