#include "cli/env.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/variables.hpp"
#include "core/support/json.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

struct VariableChanges {
  Variables set;
  std::vector<std::string> unset;
};

// What is right already is listed too, so that the text also serves another shell.
VariableChanges variable_changes(const std::vector<GivenOption>& given,
                                 const std::string& program) {
  const Variables before = current_variables();
  const core::OptionSet options = enter_environment(given, program);
  Variables after = current_variables();
  // With no `gpumock run` to collect the findings, the program writes the reports itself.
  for (const auto& [name, file] :
       {std::pair{"GPUMOCK_JSON", options.json_file}, {"GPUMOCK_SARIF", options.sarif_file}}) {
    if (!file.empty())
      after[name] =
          file == core::standard_output_name ? file : std::filesystem::absolute(file).string();
  }

  std::vector<std::string> always(std::begin(selecting_variables), std::end(selecting_variables));
  for (const core::OptionRow& row : core::option_table()) always.push_back(row.variable());
  VariableChanges changes;
  for (const auto& [name, value] : after) {
    const auto old = before.find(name);
    if (old == before.end() || old->second != value || std::ranges::count(always, name) != 0) {
      changes.set[name] = value;
    }
  }
  for (const auto& [name, value] : before) {
    if (!after.contains(name)) changes.unset.push_back(name);
  }
  return changes;
}

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

// With the semicolons it still parses if an unquoted $(...) joins the lines.
std::string as_shell_commands(const VariableChanges& changes) {
  std::string text;
  for (const auto& [name, value] : changes.set) {
    text += fmt::format("export {}={};\n", name, shell_word(value));
  }
  for (const std::string& name : changes.unset) text += fmt::format("unset {};\n", name);
  return text;
}

// Such files cannot unset a variable, but to each of these an empty value means the same.
std::string as_plain_lines(const VariableChanges& changes) {
  std::string text;
  for (const auto& [name, value] : changes.set) {
    if (value.find_first_of("\r\n") != std::string::npos) {
      throw core::InputError(
          fmt::format("--format plain cannot hold the line break in {}; use sh or json", name));
    }
    text += fmt::format("{}={}\n", name, value);
  }
  for (const std::string& name : changes.unset) text += name + "=\n";
  return text;
}

std::string as_json_object(const VariableChanges& changes) {
  return core::json_text({{"version", 1}, {"set", changes.set}, {"unset", changes.unset}}, 2) +
         '\n';
}

}  // namespace

std::string variables_text(const std::vector<GivenOption>& given, const std::string& format,
                           const std::string& program) {
  const std::vector<std::string> formats{"sh", "plain", "json"};
  if (std::ranges::count(formats, format) == 0) {
    throw core::InputError("--format: " + core::unknown_name("value", format, formats));
  }
  std::error_code error;
  if (!program.empty() && !std::filesystem::exists(path_of(program), error)) {
    throw core::InputError(fmt::format("cannot find the program {}", program));
  }
  const VariableChanges changes = variable_changes(given, program);
  if (format == "sh") return as_shell_commands(changes);
  return format == "plain" ? as_plain_lines(changes) : as_json_object(changes);
}

}  // namespace gpumock::cli
