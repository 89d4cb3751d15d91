#include "core/report/baseline.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "core/config/setting.hpp"
#include "core/report/finding_json.hpp"
#include "core/report/folding.hpp"
#include "core/report/shared_notes.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_baseline_bytes = std::size_t{32} << 20;
constexpr std::size_t max_baseline_values = 2'000'000;

// Through JSON, so that bytes that are not UTF-8 compare as they do in a report.
std::string instance_of(const Finding& finding) {
  // A leak's message changes with the number of objects.
  Json parts = {finding.is_about_leftovers() ? "" : without_numbers(finding.message)};
  for (const Stack& stack : finding.stacks) {
    for (const ShownFrame& row : fold(stack.frames)) parts.push_back(place_of(*row.frame));
  }
  return json_text(parts, -1);
}

Finding finding_in_report(const Setting& entry) {
  Finding finding{.function = entry.at("function").as_string(),
                  .message = entry.at("message").as_string()};
  const Setting& rule = entry.at("rule");
  const std::string& id = rule.as_string();
  try {
    finding.rule = parse_rule(id);
  } catch (const InputError& error) {
    rule.refuse(error.what());
  }
  for (const Setting& stack : entry.at("stacks").items()) {
    Frames& frames = finding.stacks.emplace_back().frames;
    for (const Setting& frame : stack.at("frames").items()) {
      frames.push_back(std::make_shared<Frame>(
          Frame{frame.at("function").as_string(), frame.at("file").as_string(),
                frame.at("line").as_int(0), frame.at("library").as_string(),
                frame.at("offset").as_unsigned()}));
    }
  }
  return finding;
}

std::map<std::string, std::size_t> count_by_fingerprint(const std::string& file) {
  const Setting report = Setting::parse(read_text_file(file, "baseline", max_baseline_bytes),
                                        printable(file), max_baseline_values);
  if (!report.find("findings") || !report.find("summary"))
    report.refuse("expected the report that `gpumock run --json FILE` writes");
  const Setting& version = report.at("version");
  if (version.as_unsigned() != report_format_version)
    version.refuse(fmt::format("this gpumock reads only version {}", report_format_version));
  std::map<std::string, std::set<std::string>> instances;
  for (const Setting& entry : report.at("findings").items()) {
    const Finding finding = finding_in_report(entry);
    instances[fingerprint_of(finding)].insert(instance_of(finding));
  }
  std::map<std::string, std::size_t> counts;
  for (const auto& [fingerprint, own] : instances) counts[fingerprint] = own.size();
  return counts;
}

}  // namespace

std::string fingerprint_of(const Finding& finding) {
  Json parts = {rule_row(finding.rule).id, finding.function};
  for (const Stack& stack : finding.stacks) {
    Json& own = parts.emplace_back(Json::array());
    for (const ShownFrame& row : fold(stack.frames)) {
      const Frame& frame = *row.frame;
      const std::string function = bare_function_name(frame.function);
      // Lambdas are numbered in the order of the source, and a library's name has its version.
      own.push_back({without_numbers(function), base_name(frame.file),
                     function.empty() ? without_numbers(base_name(frame.library)) : ""});
    }
  }
  return json_text(parts, -1);
}

Baseline::Baseline(const std::string& file)
    : topic_("baseline " + printable(std::filesystem::absolute(file).string())) {
  const SharedNotes::Texts shared =
      std::getenv(Journal::variable) ? SharedNotes::own().on(topic_) : SharedNotes::Texts{};
  if (shared.empty()) {
    known_ = count_by_fingerprint(file);
  } else {
    nlohmann::json::parse(shared.begin()->first).get_to(known_);
  }
}

void Baseline::share_through(const Journal& run) const {
  SharedNotes(run).add(topic_, nlohmann::json(known_).dump());
}

bool Baseline::accepts(Finding& finding) const {
  auto known = known_.find(fingerprint_of(finding));
  // Whoever accepts that an object is lost accepts that it is kept.
  if (known == known_.end() && finding.rule == Rule::kept_at_exit) {
    Finding lost = finding;
    lost.rule = Rule::leak;
    known = known_.find(fingerprint_of(lost));
  }
  if (known == known_.end()) return false;

  const auto& [fingerprint, accepted] = *known;
  if (SharedNotes::own().add(fingerprint, instance_of(finding)) < accepted) return true;
  finding.remarks.push_back(
      fmt::format("the baseline has {} like this one, and this run has more; the new one may be on "
                  "another line of the same function",
                  counted(accepted, "finding")));
  return false;
}

}  // namespace gpumock::core
