#include "core/report/annotations.hpp"

#include <fmt/core.h>

#include <map>

#include "core/report/folding.hpp"
#include "core/report/source_root.hpp"
#include "core/support/escape.hpp"

namespace gpumock::core {
namespace {

// Of each severity. GitHub shows no more for a job.
constexpr std::size_t max_annotations = 50;

// These are the only escapes that the runner undoes.
bool is_plain_in_message(unsigned char letter) { return letter != '\n' && letter != '\r'; }
bool is_plain_in_property(unsigned char letter) {
  return is_plain_in_message(letter) && letter != ':' && letter != ',';
}

}  // namespace

std::string annotations_text(const std::vector<Finding>& findings) {
  const std::filesystem::path root = source_root();
  std::map<Severity, std::size_t> counts;
  std::string text;
  for (const Finding& finding : findings) {
    if (++counts[finding.severity] > max_annotations) continue;
    std::string place;
    if (const SharedFrame frame = blamed_frame(finding); frame && has_source_file(*frame)) {
      const std::string file = printable(path_from(root, frame->file).string());
      place =
          fmt::format("file={},line={},", percent_encoded(file, is_plain_in_property), frame->line);
    }
    std::string message = fmt::format("{}\n{}", headline_of(finding), to_text(finding.stacks));
    message.pop_back();
    text += fmt::format("::{} {}title=gpumock {}::{}\n", severity_name(finding.severity), place,
                        rule_row(finding.rule).id, percent_encoded(message, is_plain_in_message));
  }
  // The program may have left a line open.
  return text.empty() ? text : "\n" + text;
}

}  // namespace gpumock::core
