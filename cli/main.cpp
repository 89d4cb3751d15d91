// The `gpumock` command: reads the command line.
#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "cli/run.hpp"
#include "core/config/options.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

void add_option_flags(CLI::App& command, std::vector<GivenOption>& given) {
  for (const core::OptionRow& row : core::option_table()) {
    const std::string flag = fmt::format("--{}", row.name);
    const std::string help = row.default_value.empty() || row.placeholder.empty()
                                 ? std::string(row.help)
                                 : fmt::format("{} (default: {})", row.help, row.default_value);
    if (row.placeholder.empty()) {
      command.add_flag(flag, help)->each([&](const std::string& value) {
        given.push_back({&row, value});
      });
      continue;
    }
    const auto add_all = [&](const std::vector<std::string>& values) {
      for (const std::string& value : values) {
        // CLI11 takes the next word, whatever it is.
        if (value.starts_with("--")) {
          throw core::InputError(fmt::format("--{}: expected {}, but found the option {}", row.name,
                                             row.placeholder, value));
        }
        given.push_back({&row, value});
      }
    };
    command.add_option_function<std::vector<std::string>>(flag, add_all, help)
        ->allow_extra_args(false)
        ->type_name(std::string(row.placeholder))
        ->option_text(std::string(row.placeholder));
  }
}

// Without `--`, the command starts at the first word that is no option.
std::vector<std::string> command_from(std::vector<std::string> unparsed, char** separator,
                                      char** end) {
  if (!unparsed.empty() && unparsed[0].starts_with('-')) {
    std::vector<std::string> flags;
    for (const auto& row : core::option_table()) flags.push_back(fmt::format("--{}", row.name));
    throw core::InputError(
        core::unknown_name("option", unparsed[0].substr(0, unparsed[0].find('=')), flags));
  }
  if (unparsed.empty() && separator != end) ++separator;
  unparsed.insert(unparsed.end(), separator, end);
  if (unparsed.empty())
    throw core::InputError("no command to run: gpumock run [OPTIONS] -- COMMAND...");
  return unparsed;
}

int run_command_line(int argc, char** argv) {
  CLI::App app("Runs GPU host code on fake drivers, and reports its bugs.", "gpumock");
  app.set_version_flag("--version", "gpumock " GPUMOCK_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(34);

  CLI::App& run_command = *app.add_subcommand(
      "run", "Run a program and its children on the fakes: gpumock run [OPTIONS] -- COMMAND...");
  run_command.prefix_command();
  run_command.footer(
      "Each option is also a variable: --idle-ms is GPUMOCK_IDLE_MS.\n"
      "Exit status: the program's if that is not 0, else 86 after an error finding, else 0.");
  std::vector<GivenOption> given;
  add_option_flags(run_command, given);

  char** end = argv + argc;
  char** separator = std::find(argv, end, std::string_view("--"));
  try {
    app.parse(static_cast<int>(separator - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usage_status;
  }
  return run(given, command_from(run_command.remaining(), separator, end));
}

}  // namespace
}  // namespace gpumock::cli

int main(int argc, char** argv) {
  try {
    return gpumock::cli::run_command_line(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpumock: %s\n", error.what());
    return gpumock::cli::usage_status;
  }
}
