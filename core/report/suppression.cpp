#include "core/report/suppression.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <span>

#include "core/report/finding.hpp"
#include "core/report/folding.hpp"
#include "core/report/shared_notes.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// C++ names hold '#', as in {lambda()#1}, so a comment needs a blank before it.
std::string_view without_comment(std::string_view line) {
  line = trim(line);
  if (line.starts_with('#')) return {};
  return trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

// By their values, from 1.
constexpr std::string_view condition_names[] = {"held-by-child", "newest-of-in-order-queue",
                                                "passed-to-other-device"};

// Takes it off the end of the line.
LeakCondition take_condition(std::string_view& line) {
  constexpr std::string_view keyword = " if ";
  const std::size_t at = line.rfind(keyword);
  if (at == std::string_view::npos) return LeakCondition::none;
  const std::string_view name = trim(line.substr(at + keyword.size()));
  // A path may have that word too.
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != std::string_view::npos ||
      name.find('-') == std::string_view::npos)
    return LeakCondition::none;
  const auto* found = std::ranges::find(condition_names, name);
  if (found == std::end(condition_names))
    throw InputError(
        unknown_name("condition", name, {std::begin(condition_names), std::end(condition_names)}));
  line = line.substr(0, at);
  return static_cast<LeakCondition>(found - condition_names + 1);
}

Suppression parse_suppression(std::string_view line) {
  const LeakCondition condition = take_condition(line);
  const std::size_t colon = line.find(':');
  const std::string_view pattern =
      colon == std::string_view::npos ? "" : trim(line.substr(colon + 1));
  if (pattern.empty()) {
    throw InputError(fmt::format("expected rule:pattern, but found \"{}\"", printable(line, 100)));
  }
  const std::string_view rule = trim(line.substr(0, colon));
  Suppression parsed{std::string(rule == "*" ? rule : rule_row(parse_rule(rule)).id),
                     std::string(pattern), condition};
  if (condition != LeakCondition::none && parsed.rule != rule_row(Rule::leak).id)
    throw InputError("only a suppression of leak may have a condition");
  return parsed;
}

// A pattern that ends in :LINE names that line alone, and whole parts of the path.
bool matches_line(std::string_view pattern, const Frame& frame) {
  if (pattern.ends_with('$')) pattern.remove_suffix(1);
  const std::string line = fmt::format(":{}", frame.line);
  if (!pattern.ends_with(line)) return false;
  pattern.remove_suffix(line.size());
  if (pattern.starts_with('^')) pattern.remove_prefix(1);
  return matches_pattern(fmt::format("^{}$", pattern), frame.file) ||
         matches_pattern(fmt::format("/{}$", pattern), frame.file);
}

// What would end the line or begin a comment becomes a wildcard.
std::string as_pattern(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter == '#' || std::isprint(letter) == 0; }, '*');
  return text;
}

constexpr const char* matches_topic = "matched";
constexpr std::size_t most_unmatched_lines_shown = 10;

// The habits of other formats. Empty if the pattern shows none.
std::string_view likely_slip_in(std::string_view pattern) {
  const auto has = [&](std::string_view part) { return pattern.find(part) != pattern.npos; };
  if (has(" //") || has("\t//")) return "a comment begins with #, not //";
  if (pattern.starts_with('"') || pattern.starts_with('\'') || pattern.starts_with('`') ||
      pattern.starts_with("\u201c"))
    return "the quotes are part of the pattern";
  if (pattern.ends_with(',') || pattern.ends_with(';'))
    return "its last character is part of the pattern";
  if (has(".*") || has(".+") || has("\\") || has("|"))
    return "a pattern is no regular expression, and has only *, ^ and $";
  return {};
}

}  // namespace

bool matches_pattern(std::string_view pattern, std::string_view text) {
  const bool from_start = pattern.starts_with('^');
  if (from_start) pattern.remove_prefix(1);
  const bool to_end = pattern.ends_with('$');
  if (to_end) pattern.remove_suffix(1);

  std::string glob = from_start ? "" : "*";
  for (const char letter : pattern) {
    if (letter == '[' || letter == '?' || letter == '\\') glob += '\\';
    glob += letter;
  }
  if (!to_end) glob += '*';
  return !text.empty() && fnmatch(glob.c_str(), std::string(text).c_str(), 0) == 0;
}

bool matches(const Suppression& suppression, const Finding& finding) {
  const auto names = [&](Rule rule) { return suppression.rule == rule_row(rule).id; };
  // Whoever accepts that an object is lost accepts that it is kept.
  const bool covers_rule = suppression.rule == "*" || names(finding.rule) ||
                           (finding.rule == Rule::kept_at_exit && names(Rule::leak));
  if (!covers_rule) return false;
  const auto matches_text = [&](std::string_view text) {
    return matches_pattern(suppression.pattern, text);
  };
  const auto matches_path = [&](std::string_view path) {
    return matches_text(path) || matches_text(base_name(path));
  };
  const auto matches_frame = [&](const SharedFrame& frame) {
    return std::ranges::any_of(spellings_of(frame->function), matches_text) ||
           matches_path(frame->file) || matches_path(frame->library) ||
           matches_line(suppression.pattern, *frame);
  };
  return matches_text(finding.function) ||
         std::ranges::any_of(finding.stacks, [&](const Stack& stack) {
           return std::ranges::any_of(stack.frames, matches_frame);
         });
}

void note_match(const Suppression& suppression) {
  SharedNotes::own().add(matches_topic, suppression.place);
}

void pass_on_matches(const Journal& inner) {
  SharedNotes notes(inner);
  for (const auto& [place, number] : notes.on(matches_topic))
    SharedNotes::own().add(matches_topic, place);
}

std::string describe_unmatched(const std::vector<Suppression>& suppressions,
                               const Journal& journal) {
  if (suppressions.empty()) return {};
  const SharedNotes::Texts matched = SharedNotes(journal).on(matches_topic);
  std::vector<Suppression> unmatched;
  std::ranges::copy_if(suppressions, std::back_inserter(unmatched),
                       [&](const Suppression& line) { return !matched.contains(line.place); });
  std::stable_partition(unmatched.begin(), unmatched.end(), [](const Suppression& line) {
    return !likely_slip_in(line.pattern).empty();
  });
  const std::size_t shown = std::min(unmatched.size(), most_unmatched_lines_shown);
  std::string text;
  for (const Suppression& line : std::span(unmatched).first(shown)) {
    const std::string_view slip = likely_slip_in(line.pattern);
    text += fmt::format("gpumock: note: {}: {}:{} matched nothing{}{}\n", printable(line.place),
                        line.rule, printable(line.pattern), slip.empty() ? "" : "; ", slip);
  }
  if (shown < unmatched.size())
    text += fmt::format("gpumock: note: {} matched nothing\n",
                        counted(unmatched.size() - shown, "more suppression"));
  return text;
}

void remark_on_suppression(Finding& finding) {
  const SharedFrame frame = blamed_frame(finding);
  std::string pattern;
  if (frame && has_source_file(*frame)) {
    pattern = fmt::format("{}:{}", base_name(frame->file), frame->line);
  } else if (frame && !frame->function.empty()) {
    pattern = fmt::format("^{}$", frame->function);
  } else if (frame || !finding.function.empty()) {
    pattern = fmt::format("^{}$", frame ? base_name(frame->library) : finding.function);
  } else {
    return;
  }
  finding.remarks.push_back(
      fmt::format("to suppress it: {}:{}", rule_row(finding.rule).id, as_pattern(pattern)));
}

std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& file) {
  std::vector<Suppression> suppressions;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = without_comment(text.substr(0, end));
    text.remove_prefix(end);
    try {
      if (line.empty()) continue;
      suppressions.push_back(parse_suppression(line));
      suppressions.back().place =
          fmt::format("{}:{}", std::filesystem::absolute(file).lexically_normal().string(), number);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", printable(file), number, error.what()));
    }
  }
  return suppressions;
}

}  // namespace gpumock::core
