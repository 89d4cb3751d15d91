// The `gpumock` command: reads the command line.
#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "cli/exit_status.hpp"
#include "cli/run.hpp"
#include "cli/sweep.hpp"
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
std::vector<std::string> command_from(const CLI::App& subcommand, char** separator, char** end) {
  std::vector<std::string> unparsed = subcommand.remaining();
  if (!unparsed.empty() && unparsed[0].starts_with('-')) {
    std::vector<std::string> flags;
    for (const CLI::Option* option : subcommand.get_options()) flags.push_back(option->get_name());
    throw core::InputError(
        core::unknown_name("option", unparsed[0].substr(0, unparsed[0].find('=')), flags));
  }
  if (unparsed.empty() && separator != end) ++separator;
  unparsed.insert(unparsed.end(), separator, end);
  if (unparsed.empty()) {
    throw core::InputError(fmt::format("no command to run: gpumock {} [OPTIONS] -- COMMAND...",
                                       subcommand.get_name()));
  }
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

  CLI::App& sweep_command = *app.add_subcommand(
      "sweep", "Fail each of a program's calls in turn: gpumock sweep [OPTIONS] -- COMMAND...");
  sweep_command.prefix_command();
  sweep_command.footer(
      "Exit status: the program's if that is not 0 with no fault, else 86 if a fault leads to a "
      "leak,\nan error finding, a crash or a hang, else 0.");
  SweepFlags sweep_flags;
  sweep_command
      .add_option("-j,--jobs", sweep_flags.jobs, "Runs at a time (default: one a processor)")
      ->check(CLI::Range(1, 512))
      ->option_text("N");
  sweep_command
      .add_option("--timeout", sweep_flags.timeout_seconds,
                  "A run this long is a hang (default: ten times the run with no fault, plus 5)")
      ->check(CLI::Range(0.001, 86'400.0))
      ->option_text("SECONDS");
  add_option_flags(sweep_command, given);

  char** end = argv + argc;
  char** separator = std::find(argv, end, std::string_view("--"));
  try {
    app.parse(static_cast<int>(separator - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usage_status;
  }
  if (sweep_command.parsed()) {
    return sweep(given, sweep_flags, command_from(sweep_command, separator, end));
  }
  return run(given, command_from(run_command, separator, end));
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
