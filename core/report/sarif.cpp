#include "core/report/sarif.hpp"

#include <fmt/core.h>

#include <cctype>
#include <map>
#include <set>

#include "core/report/baseline.hpp"
#include "core/report/folding.hpp"
#include "core/report/source_root.hpp"
#include "core/support/escape.hpp"
#include "core/support/json.hpp"

namespace gpumock::core {
namespace {

constexpr const char* sarif_root_name = "SRCROOT";

std::string uri_of(const std::filesystem::path& path) {
  const std::string encoded = percent_encoded(path.string(), [](unsigned char letter) {
    return (letter < 0x80 && std::isalnum(letter) != 0) ||
           std::string_view("/-._~").find(static_cast<char>(letter)) != std::string_view::npos;
  });
  return path.is_absolute() ? "file://" + encoded : encoded;
}

// In a message, {0} is a placeholder and [text](target) a link.
Json sarif_message(std::string_view text) {
  const bool resembles_link = text.find("](") != std::string_view::npos;
  std::string escaped;
  for (const char letter : text) {
    if (letter == '{' || letter == '}') escaped += letter;
    if (resembles_link && (letter == '[' || letter == ']' || letter == '\\')) escaped += '\\';
    escaped += letter;
  }
  return {{"text", escaped}};
}

Json sarif_location(const Frame& frame, const std::filesystem::path& root) {
  Json location = Json::object();
  const bool has_line = has_source_file(frame);
  if (has_line || !frame.library.empty()) {
    const std::filesystem::path path = path_from(root, has_line ? frame.file : frame.library);
    Json& physical = location["physicalLocation"];
    physical["artifactLocation"]["uri"] = uri_of(path);
    if (path.is_relative()) physical["artifactLocation"]["uriBaseId"] = sarif_root_name;
    if (has_line) physical["region"]["startLine"] = frame.line;
  }
  if (!has_line) location["message"] = sarif_message(printable(place_of(frame)));
  if (!frame.function.empty())
    location["logicalLocations"].push_back({{"fullyQualifiedName", frame.function}});
  return location;
}

// Most frames are in many findings.
struct SarifLocations {
  const Json& of(const SharedFrame& frame) {
    Json& location = known[frame.get()];
    if (location.is_null()) location = sarif_location(*frame, root);
    return location;
  }

  std::filesystem::path root;
  std::map<const Frame*, Json> known;
};

Json sarif_result(const Finding& finding, SarifLocations& locations) {
  Json result = {{"ruleId", rule_row(finding.rule).id},
                 {"level", severity_name(finding.severity)},
                 {"message", sarif_message(headline_of(finding))},
                 {"occurrenceCount", finding.count},
                 {"partialFingerprints", {{"ownFrames/v1", fingerprint_of(finding)}}}};
  if (const SharedFrame frame = blamed_frame(finding))
    result["locations"].push_back(locations.of(frame));
  for (const Stack& stack : finding.stacks) {
    Json entry = {{"message", sarif_message(printable(stack.label))}, {"frames", Json::array()}};
    for (const ShownFrame& row : fold(stack.frames))
      entry["frames"].push_back({{"location", locations.of(row.frame)}});
    // The schema wants them all different.
    Json& stacks = result["stacks"];
    if (std::ranges::find(stacks, entry) == stacks.end()) stacks.push_back(std::move(entry));
  }
  return result;
}

}  // namespace

std::string sarif_text(const RunReport& report, const Ending& ending) {
  const std::filesystem::path root = source_root();
  SarifLocations locations{root};
  Json results = Json::array();
  std::set<Rule> used_rules;
  for (const Finding& finding : report.findings) {
    results.push_back(sarif_result(finding, locations));
    used_rules.insert(finding.rule);
  }
  Json rules = Json::array();
  for (const Rule rule : used_rules) {
    const RuleRow& row = rule_row(rule);
    rules.push_back(
        {{"id", row.id},
         {"help",
          sarif_message(fmt::format(
              "`gpumock explain {}` shows the rule with a wrong and a right example.", row.id))},
         {"defaultConfiguration", {{"level", severity_name(row.severity)}}}});
  }
  // A service would otherwise take what a cut-off run did not reach for mended.
  Json invocation = {
      {"executionSuccessful", ending.exit_status.has_value() && report.processes != 0}};
  if (ending.exit_status) invocation["exitCode"] = *ending.exit_status;
  if (ending.signal) invocation["exitSignalNumber"] = *ending.signal;

  Json run;
  run["tool"]["driver"] = {{"name", "gpumock"}, {"version", GPUMOCK_VERSION}, {"rules", rules}};
  run["invocations"].push_back(invocation);
  run["originalUriBaseIds"][sarif_root_name]["uri"] = uri_of(root / "");
  run["results"] = std::move(results);
  Json log = {{"$schema",
               "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
               "sarif-schema-2.1.0.json"},
              {"version", "2.1.0"}};
  log["runs"].push_back(std::move(run));
  return json_text(log, -1) + '\n';
}

}  // namespace gpumock::core
