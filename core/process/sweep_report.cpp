#include "core/process/sweep_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "core/report/finding_json.hpp"
#include "core/report/folding.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

const char* verdict_name(Verdict verdict) {
  constexpr const char* names[] = {"handled", "not-reached", "error-exit", "warning",
                                   "finding", "assertion",   "crash",      "hang"};
  return names[static_cast<int>(verdict)];
}

std::string indented(const std::string& text) {
  std::string result;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) result += "    " + printable(line) + '\n';
  return result;
}

std::string consequences(const Trial& trial, const Sweep& sweep) {
  std::vector<std::string> parts;
  for (const Finding& finding : trial.findings) {
    const std::string rule(rule_row(finding.rule).id);
    if (std::ranges::count(parts, rule) == 0) parts.push_back(rule);
  }
  if (!trial.complaint.empty()) parts.emplace_back("a failed check");
  if (const auto signal = trial.ending.signal) {
    parts.push_back(fmt::format("a crash (signal {}, {})", *signal, strsignal(*signal)));
  } else if (trial.verdict == Verdict::crashed) {
    parts.push_back(fmt::format("a crash ({})", trial.sanitizer_report));
  } else if (trial.verdict == Verdict::hung) {
    parts.push_back(fmt::format("a hang (no end after {} ms)", sweep.time_limit.count()));
  } else if (trial.verdict == Verdict::error_exit) {
    parts.push_back(fmt::format("exit status {}", trial.ending.exit_status.value_or(0)));
  }
  return join(parts, ", ");
}

std::string details_of(const Trial& trial) {
  std::string text = indented(trial.complaint);
  for (const Finding& finding : trial.findings) text += indented(to_text(finding));
  return text;
}

std::string list_apart(const Sweep& sweep, Verdict verdict, const char* heading) {
  std::string text;
  for (const Trial& trial : sweep.trials) {
    if (trial.verdict != verdict) continue;
    if (text.empty()) text = fmt::format("gpumock: sweep: {}:\n", heading);
    const SharedFrame frame = leading_frame(trial.call.stacks.front().frames);
    text += fmt::format("  --fail {}{}\n", trial.call.fault,
                        frame ? "  " + printable(place_of(*frame)) : "");
  }
  return text;
}

}  // namespace

std::string sweep_text(const Sweep& sweep) {
  const Trial& first = sweep.without_fault;
  if (first.verdict != Verdict::handled) {
    return fmt::format("gpumock: sweep: nothing to compare with: the run with no fault has {}\n{}",
                       consequences(first, sweep), details_of(first));
  }
  std::string text;
  for (const Trial& trial : sweep.trials) {
    if (trial.verdict < Verdict::warned) continue;
    text += fmt::format("gpumock: sweep: failing {} leads to {}\n  replay with --fail {}\n{}{}",
                        trial.call.function, consequences(trial, sweep), trial.call.fault,
                        to_text(trial.call.stacks), details_of(trial));
  }
  text += list_apart(sweep, Verdict::error_exit, "after these, the program exits with an error");
  text += list_apart(sweep, Verdict::not_reached, "on their turn, these calls were not made");
  if (!first.findings.empty()) {
    text += fmt::format("gpumock: note: left out, as the run with no fault has them too: {}\n",
                        consequences(first, sweep));
  }
  if (sweep.planned == 0) text += "gpumock: note: no call that can fail reached a fake driver\n";
  text += fmt::format(
      "gpumock: summary: {}{}: {}, {} with warnings, {}, {} handled\n",
      counted(sweep.trials.size(), "injected fault"),
      sweep.trials.size() < sweep.planned ? fmt::format(" of {}", sweep.planned) : "",
      counted(sweep.problems(), "problem"), sweep.count(Verdict::warned),
      counted(sweep.count(Verdict::error_exit), "error exit"), sweep.count(Verdict::handled));
  return text;
}

std::string sweep_json(const Sweep& sweep) {
  Json findings = Json::array();
  Json trials = Json::array();
  std::size_t errors = 0;
  for (const Trial& trial : sweep.trials) {
    for (const Finding& finding : trial.findings) {
      findings.push_back(finding_to_json(finding));
      findings.back()["fail"] = trial.call.fault;
      if (finding.severity == Severity::error) ++errors;
    }
    trials.push_back({{"fail", trial.call.fault},
                      {"function", trial.call.function},
                      {"outcome", verdict_name(trial.verdict)},
                      {"exit_status", number_or_null(trial.ending.exit_status)},
                      {"signal", number_or_null(trial.ending.signal)},
                      {"stacks", stacks_to_json(trial.call.stacks)}});
  }
  const Json summary = {{"errors", errors},
                        {"warnings", findings.size() - errors},
                        {"faults", sweep.planned},
                        {"problems", sweep.problems()},
                        {"without_fault", verdict_name(sweep.without_fault.verdict)}};
  return json_text({{"version", report_format_version},
                    {"findings", findings},
                    {"summary", summary},
                    {"sweep", trials}},
                   2) +
         '\n';
}

}  // namespace gpumock::core
