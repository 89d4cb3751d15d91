#include "core/report/finding_json.hpp"

#include <map>

#include "core/report/journal.hpp"
#include "core/report/run_report.hpp"

namespace gpumock::core {

// Labels and paths are the user's bytes, and need not be UTF-8.
std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json number_or_null(const std::optional<int>& value) { return value ? Json(*value) : Json(); }

Json stacks_to_json(const std::vector<Stack>& stacks) {
  Json all = Json::array();
  for (const Stack& stack : stacks) {
    Json frames = Json::array();
    for (const Frame& frame : stack.frames) {
      frames.push_back({{"function", frame.function},
                        {"file", frame.file},
                        {"line", frame.line},
                        {"library", frame.library},
                        {"offset", frame.offset}});
    }
    all.push_back({{"label", stack.label}, {"frames", std::move(frames)}});
  }
  return all;
}

Json finding_to_json(const Finding& finding) {
  return {{"rule", rule_row(finding.rule).id},
          {"severity", severity_name(finding.severity)},
          {"api", finding.api},
          {"function", finding.function},
          {"message", finding.message},
          {"stacks", stacks_to_json(finding.stacks)},
          {"count", finding.count}};
}

std::string to_journal_text(Finding finding) {
  // The journal keeps the count apart, where it can grow.
  finding.count = 0;
  return json_text(finding_to_json(finding), -1);
}

std::optional<Finding> parse_finding(std::string_view text) {
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) return std::nullopt;
  try {
    Finding finding{
        .rule = parse_rule(json.at("rule").get<std::string>()),
        .severity = json.at("severity") == "error" ? Severity::error : Severity::warning,
        .api = json.at("api"),
        .function = json.at("function"),
        .message = json.at("message")};
    for (const Json& stack : json.at("stacks")) {
      finding.stacks.push_back({.label = stack.at("label")});
      for (const Json& frame : stack.at("frames")) {
        finding.stacks.back().frames.push_back({frame.at("function"), frame.at("file"),
                                                frame.at("line"), frame.at("library"),
                                                frame.at("offset")});
      }
    }
    return finding;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::vector<Finding> findings_in(const Journal& journal) {
  std::vector<Finding> findings;
  std::map<std::string_view, std::size_t> positions;
  for (const Journal::Entry& entry : journal.entries()) {
    std::optional<Finding> finding = parse_finding(entry.text);
    if (!finding) continue;
    const auto [position, is_new] = positions.try_emplace(entry.text, findings.size());
    if (is_new) findings.push_back(std::move(*finding));
    findings[position->second].count += entry.count;
  }
  return findings;
}

}  // namespace gpumock::core
