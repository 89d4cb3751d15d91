#include "core/findings/run_report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>

#include "core/findings/finding.hpp"
#include "core/findings/journal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_format_version = 1;

// Labels and paths are the user's bytes, and need not be UTF-8.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json or_null(const std::optional<int>& value) { return value ? Json(*value) : Json(); }

// Equal findings of several processes become one.
Json merged_findings(const Journal& journal) {
  Json findings = Json::array();
  std::map<std::string_view, std::size_t> positions;
  for (const Journal::Entry& entry : journal.entries()) {
    Json finding = Json::parse(entry.text, nullptr, /*allow_exceptions=*/false);
    // The program shares this memory, and a wild write may have reached it.
    if (!finding.is_object()) continue;
    const auto [position, is_new] = positions.try_emplace(entry.text, findings.size());
    if (is_new) findings.push_back(std::move(finding));
    Json& merged = findings[position->second];
    merged["count"] = merged.value("count", std::uint64_t{0}) + entry.count;
  }
  return findings;
}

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

std::string to_journal_text(const Finding& finding) {
  Json stacks = Json::array();
  for (const Stack& stack : finding.stacks) {
    Json frames = Json::array();
    for (const Frame& frame : stack.frames) {
      frames.push_back({{"function", frame.function},
                        {"file", frame.file},
                        {"line", frame.line},
                        {"library", frame.library},
                        {"offset", frame.offset}});
    }
    stacks.push_back({{"label", stack.label}, {"frames", std::move(frames)}});
  }
  return dump({{"rule", rule_row(finding.rule).id},
               {"severity", severity_name(finding.severity)},
               {"api", finding.api},
               {"function", finding.function},
               {"message", finding.message},
               {"stacks", std::move(stacks)}},
              -1);
}

RunReport read_run_report(const Journal& journal, const Ending& ending) {
  Json findings = merged_findings(journal);
  CountsByRule errors;
  CountsByRule warnings;
  for (const Json& finding : findings) {
    ++(finding.value("severity", "") == "error" ? errors : warnings)[finding.value("rule", "")];
  }
  const Journal::Counters& counters = journal.counters();
  const std::uint64_t error_total = total_of(errors) + counters.errors_lost;
  Json summary = {{"errors", error_total},
                  {"warnings", total_of(warnings)},
                  {"suppressed", counters.suppressed.load()},
                  {"processes", counters.processes.load()},
                  {"calls", counters.calls.load()},
                  {"launches", counters.launches.load()},
                  {"launches_without_stand_in", counters.launches_without_stand_in.load()},
                  {"exit_status", or_null(ending.exit_status)},
                  {"signal", or_null(ending.signal)}};
  const Json report = {{"version", report_format_version},
                       {"findings", std::move(findings)},
                       {"summary", std::move(summary)}};
  return {error_total, dump(report, 2) + '\n', summary_text(errors, warnings, counters)};
}

void write_report_file(const std::string& path, const std::string& json) {
  std::FILE* file = std::fopen(path.c_str(), "we");
  const bool written = file && std::fwrite(json.data(), 1, json.size(), file) == json.size();
  const bool closed = file && std::fclose(file) == 0;
  if (!written || !closed) {
    throw InputError(fmt::format("cannot write the report {}: {}", path, std::strerror(errno)));
  }
}

}  // namespace gpumock::core
