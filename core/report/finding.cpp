#include "core/report/finding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/report/folding.hpp"
#include "core/report/python_stack.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_function_width = 56;

struct ReportRow {
  std::string label;
  std::string function;
  std::string place;
};

// Folds what stands between the outermost brackets: "f<int>(long)" to "f<...>(long)".
std::string fold_brackets(const std::string& name, char open, char close) {
  std::string folded;
  int depth = 0;
  for (const char letter : name) {
    if (letter == close && depth > 0) --depth;
    if (depth == 0) {
      folded += letter;
    } else if (folded.back() == open) {
      folded += "...";
    }
    if (letter == open) ++depth;
  }
  return depth == 0 ? folded : name;
}

std::string without_anonymous_namespaces(std::string name) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(anonymous)) != std::string::npos;) {
    name.erase(at, anonymous.size());
  }
  return name;
}

std::string without_parameters(const std::string& name) {
  int depth = 0;
  for (std::size_t at = name.rfind(')') + 1; at-- > 0;) {
    if (name[at] == ')') ++depth;
    if (name[at] == '(' && --depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string short_function_name(const std::string& function) {
  std::string name = without_anonymous_namespaces(function);
  if (name.size() > max_function_width) name = fold_brackets(name, '<', '>');
  if (name.size() > max_function_width) name = fold_brackets(name, '(', ')');
  if (name.size() > max_function_width) {
    name = "..." + name.substr(name.size() - max_function_width + 3);
  }
  return name.empty() ? "?" : name;
}

// Thrust and CUB put their versions into every name.
std::string shown_name(std::string name) {
  for (const char* scope : {"::THRUST_", "::CUB_"}) {
    for (std::size_t at = 0; (at = name.find(scope)) != std::string::npos;) {
      const std::size_t end = name.find("::", at + 2);
      if (end == std::string::npos) break;
      name.erase(at, end - at);
    }
  }
  return short_function_name(name);
}

// What the program called, and who made the driver's call in the end.
std::string describe_folded(Frames folded, const Frame& caller) {
  const bool is_python = is_python_frame(caller);
  std::erase_if(folded, [](const SharedFrame& frame) {
    const std::string_view library = base_name(frame->library);
    return library.starts_with("libffi") || library.starts_with("_ctypes");
  });
  if (folded.empty()) return "";
  const auto is_named = [](const SharedFrame& frame) { return !frame->function.empty(); };
  const auto outermost = std::find_if(folded.rbegin(), folded.rend(), is_named);
  const std::string called = outermost == folded.rend()
                                 ? ""
                                 : shown_name(bare_function_name((*outermost)->function)) + ", ";
  const Frame& innermost = *folded.front();
  const bool needs_library = is_python && !innermost.file.empty() && !is_python_frame(innermost);
  return fmt::format("  via {}{} to {}{}", called, counted(folded.size(), "frame"),
                     place_of(innermost),
                     needs_library ? fmt::format(" in {}", base_name(innermost.library)) : "");
}

std::vector<ReportRow> rows_of(const std::vector<Stack>& stacks) {
  std::vector<ReportRow> rows;
  for (const Stack& stack : stacks) {
    std::string label = printable(stack.label);
    for (const auto& [frame, folded] : fold(stack.frames)) {
      rows.push_back({std::exchange(label, {}), printable(shown_name(frame->function)),
                      printable(place_of(*frame) + describe_folded(folded, *frame))});
    }
  }
  return rows;
}

}  // namespace

std::string bare_function_name(const std::string& function) {
  const std::string name =
      fold_brackets(without_parameters(without_anonymous_namespaces(function)), '<', '>');
  const std::size_t end = std::min(name.find("operator"), name.find('('));
  return name.substr(name.rfind(' ', end) + 1);
}

std::vector<std::string> spellings_of(const std::string& function) {
  if (function.empty()) return {};
  const std::string plain = without_anonymous_namespaces(function);
  return {function, plain, without_parameters(plain), short_function_name(function),
          shown_name(function)};
}

std::string place_of(const Frame& frame) {
  if (!frame.file.empty()) return fmt::format("{}:{}", base_name(frame.file), frame.line);
  return fmt::format("{}+{:#x}", base_name(frame.library), frame.offset);
}

std::string to_text(const std::vector<Stack>& stacks) {
  std::string text;
  const std::vector<ReportRow> rows = rows_of(stacks);
  std::size_t label_width = 0;
  std::size_t function_width = 0;
  for (const ReportRow& row : rows) {
    label_width = std::max(label_width, row.label.size());
    function_width = std::max(function_width, row.function.size());
  }
  for (const ReportRow& row : rows) {
    text += fmt::format("  {:{}}  {:{}}  {}\n", row.label, label_width, row.function,
                        function_width, row.place);
  }
  return text;
}

std::string headline_of(const Finding& finding) {
  return (finding.function.empty() ? "" : printable(finding.function) + ": ") +
         printable(finding.message);
}

std::string without_numbers(std::string_view message) {
  std::string rest;
  bool in_word = false;
  bool in_number = false;
  for (const unsigned char letter : message) {
    // A number is a word that starts with a digit, which leaves the 2 of "pass2".
    if (!in_word) in_number = std::isdigit(letter);
    in_word = std::isalnum(letter) || letter == '_';
    if (!in_word || !in_number) rest += static_cast<char>(letter);
  }
  return rest;
}

std::string to_text(const Finding& finding) {
  std::string text = fmt::format("gpumock: {}: {}: {}\n", severity_name(finding.severity),
                                 rule_row(finding.rule).id, headline_of(finding));
  text += to_text(finding.stacks);
  if (finding.count > 1 && !finding.is_about_leftovers())
    text += fmt::format("  this happened {} times\n", finding.count);
  for (const std::string& remark : finding.remarks)
    text += fmt::format("  {}\n", printable(remark));
  return text;
}

}  // namespace gpumock::core
