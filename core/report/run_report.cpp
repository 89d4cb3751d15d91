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
                   .in_baseline = counters.in_baseline,
                   .processes = counters.processes,
                   .calls = journal.calls(),
                   .launches = counters.launches,
                   .launches_without_stand_in = counters.launches_without_stand_in,
                   .bytes_copied = counters.bytes_copied,
                   .peak_device_bytes = counters.peak_device_bytes};
  report.errors = report.errors_lost;
  for (const Finding& finding : report.findings) {
    ++(finding.severity == Severity::error ? report.errors : report.warnings);
  }
  return report;
}

void add_to_own_journal(const RunReport& report) {
  Journal::Counters& counters = journal().counters();
  for (const Finding& finding : report.findings) add_to_own_journal(finding);
  counters.errors_lost += report.errors_lost;
  counters.suppressed += report.suppressed;
  counters.in_baseline += report.in_baseline;
  counters.processes += report.processes;
  counters.launches += report.launches;
  counters.launches_without_stand_in += report.launches_without_stand_in;
  counters.bytes_copied += report.bytes_copied;
  counters.reach_peak(report.peak_device_bytes);
  journal().add_calls(report.calls);
}

std::string summary_text(const RunReport& report, bool always) {
  std::string text;
  if (always || !report.findings.empty() || report.suppressed != 0 || report.in_baseline != 0) {
    text += fmt::format(
        "gpumock: summary: {}, {}{}{}\n", tally(report, Severity::error),
        tally(report, Severity::warning),
        report.suppressed == 0 ? "" : fmt::format(", {} suppressed", report.suppressed),
        report.in_baseline == 0 ? "" : fmt::format(", {} in the baseline", report.in_baseline));
    text += fmt::format("  {}, {} copied, at most {} of device memory\n",
                        counted(report.launches, "launch"), counted(report.bytes_copied, "byte"),
                        counted(report.peak_device_bytes, "byte"));
  }
  if (report.errors_lost != 0) {
    text += fmt::format("gpumock: note: the report had no room for {} more{}\n",
                        counted(report.errors_lost, "error"), describe_memory_limits());
  }
  if (report.launches_without_stand_in != 0) {
    text += fmt::format("gpumock: note: {} had no stand-in and did not run\n",
                        counted(report.launches_without_stand_in, "kernel launch"));
  }
  return text;
}

}  // namespace gpumock::core
