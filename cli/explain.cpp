#include "cli/explain.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "cli/rule_sources.hpp"
#include "core/report/rule.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

constexpr std::size_t prose_columns = 80;
constexpr std::string_view bullet = "- ";

// Unlike core::split, it keeps indentation and empty lines.
std::vector<std::string_view> verbatim_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

// A rule's part of the page, which may have paragraphs, bullets and links, but no table or code.
struct RuleSection {
  std::string id;
  // Each is a paragraph or a bullet, on one line. The first is the rule in one sentence.
  std::vector<std::string> paragraphs;
};

std::vector<RuleSection> rule_sections() {
  constexpr std::string_view rule_heading = "### `";
  std::vector<RuleSection> sections;
  bool is_in_rule = false;
  bool is_in_paragraph = false;
  for (std::string_view line : verbatim_lines(rules_page())) {
    if (line.starts_with('#')) {
      is_in_rule = line.starts_with(rule_heading);
      is_in_paragraph = false;
      if (is_in_rule) sections.push_back({core::split(line, '`').at(1), {}});
    } else if (line.empty()) {
      is_in_paragraph = false;
    } else if (is_in_rule) {
      std::vector<std::string>& paragraphs = sections.back().paragraphs;
      if (is_in_paragraph && !line.starts_with(bullet)) {
        paragraphs.back() += ' ';
      } else {
        paragraphs.emplace_back();
      }
      paragraphs.back() += core::trim(line);
      is_in_paragraph = true;
    }
  }
  return sections;
}

// Turns each [text](target) into its text, and adds the targets on other pages to `pages`.
std::string without_links(std::string text, std::vector<std::string>& pages) {
  for (std::size_t middle = 0; (middle = text.find("](")) != std::string::npos;) {
    const std::size_t start = text.rfind('[', middle);
    const std::size_t end = text.find(')', middle);
    if (start == std::string::npos || end == std::string::npos) break;
    const std::string target = text.substr(middle + 2, end - middle - 2);
    if (!target.starts_with('#') && std::ranges::count(pages, target) == 0) pages.push_back(target);
    text.erase(middle, end + 1 - middle).erase(start, 1);
  }
  return text;
}

std::string wrapped(std::string_view paragraph) {
  const std::string indent(paragraph.starts_with(bullet) ? bullet.size() : 0, ' ');
  std::string text;
  std::string line;
  for (const std::string& word : core::split(paragraph, ' ')) {
    if (line.size() + 1 + word.size() > prose_columns) {
      text += line + '\n';
      line = indent;
    } else if (!line.empty()) {
      line += ' ';
    }
    line += word;
  }
  return text + line + '\n';
}

std::string prose_of(const RuleSection& section) {
  std::string text;
  std::vector<std::string> pages;
  bool follows_bullet = false;
  for (const std::string& paragraph : section.paragraphs) {
    const bool is_bullet = paragraph.starts_with(bullet);
    if (!is_bullet || !follows_bullet) text += '\n';
    text += wrapped(without_links(paragraph, pages));
    follows_bullet = is_bullet;
  }
  if (!pages.empty()) text += "\nSee also:\n";
  for (const std::string& page : pages) text += fmt::format("  docs/{}\n", page);
  return text;
}

// Indented, and without the includes, which tell a reader nothing.
std::string listing_of(const RuleExample& example) {
  std::string text;
  bool wants_gap = true;
  for (std::string_view line : verbatim_lines(example.source)) {
    if (line.starts_with("#include")) continue;
    if (!line.empty()) text += fmt::format("{}  {}\n", wants_gap ? "\n" : "", line);
    wants_gap = line.empty();
  }
  return text;
}

std::string severity_label(core::Rule rule) {
  const core::Severity severity = core::rule_row(rule).severity;
  return core::painted(core::severity_name(severity),
                       severity == core::Severity::error ? core::Colour::red : core::Colour::yellow,
                       STDOUT_FILENO);
}

}  // namespace

std::string list_of_rules() {
  const std::vector<RuleSection> sections = rule_sections();
  std::size_t id_columns = 0;
  for (const RuleSection& section : sections) id_columns = std::max(id_columns, section.id.size());
  std::string text;
  for (const RuleSection& section : sections) {
    const core::Rule rule = core::parse_rule(section.id);
    // The label may hold colour codes, which fmt would count as columns.
    const char* padding = core::rule_row(rule).severity == core::Severity::error ? "  " : "";
    text += fmt::format("{:{}}  {}{}  {}\n", section.id, id_columns, severity_label(rule), padding,
                        section.paragraphs.at(0));
  }
  return text;
}

std::string explanation_of(std::string_view id) {
  const core::Rule rule = core::parse_rule(id);
  std::string text = fmt::format("{} ({})\n", core::painted(id, core::Colour::bold, STDOUT_FILENO),
                                 severity_label(rule));
  for (const RuleSection& section : rule_sections()) {
    if (section.id == id) text += prose_of(section);
  }
  for (const RuleExample& example : rule_examples()) {
    if (example.rule != id) continue;
    text += fmt::format("\nFrom examples/rules/{}.c:\n{}", id, listing_of(example));
  }
  return text;
}

}  // namespace gpumock::cli
