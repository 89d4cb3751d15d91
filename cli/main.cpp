// The `gpumock` command: reads the command line.
#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "cli/child_process.hpp"
#include "cli/compare.hpp"
#include "cli/doctor/doctor.hpp"
#include "cli/env.hpp"
#include "cli/exit_status.hpp"
#include "cli/explain.hpp"
#include "cli/output.hpp"
#include "cli/profile.hpp"
#include "cli/run.hpp"
#include "cli/sweep.hpp"
#include "cli/test.hpp"
#include "core/os/memory_limits.hpp"
#include "core/process/option_table.hpp"
#include "core/support/terminal.hpp"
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

// The words from `--` on, which CLI11 is not shown.
using Tail = std::span<char*>;

// Without `--`, they start at the first word that is no option.
std::vector<std::string> operands_of(const CLI::App& subcommand, Tail tail) {
  std::vector<std::string> words = subcommand.remaining();
  if (!words.empty() && words[0].starts_with('-')) {
    std::vector<std::string> flags;
    for (const CLI::Option* option : subcommand.get_options()) flags.push_back(option->get_name());
    throw core::InputError(
        core::unknown_name("option", words[0].substr(0, words[0].find('=')), flags));
  }
  if (words.empty() && !tail.empty()) tail = tail.subspan(1);
  words.insert(words.end(), tail.begin(), tail.end());
  return words;
}

std::vector<std::string> command_of(const CLI::App& subcommand, Tail tail) {
  std::vector<std::string> command = operands_of(subcommand, tail);
  if (command.empty()) {
    throw core::InputError(fmt::format("no command to run: gpumock {} [OPTIONS] -- COMMAND...",
                                       subcommand.get_name()));
  }
  return command;
}

// Empty if none is given.
std::string only_operand_of(const CLI::App& subcommand, Tail tail, std::string_view usage) {
  const std::vector<std::string> words = operands_of(subcommand, tail);
  if (words.size() > 1) {
    throw core::InputError(
        fmt::format("unexpected \"{}\": gpumock {} {}", words[1], subcommand.get_name(), usage));
  }
  return words.empty() ? "" : words[0];
}

std::string program_of(const CLI::App& subcommand, Tail tail) {
  return only_operand_of(subcommand, tail, "[OPTIONS] [PROGRAM]");
}

void check_first_word(CLI::App& app, const std::string& word) {
  std::vector<std::string> known{"--help", "--version", "-h"};
  if (!word.starts_with('-')) {
    known.clear();
    for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  }
  if (std::ranges::count(known, word) != 0) return;
  throw core::InputError(
      core::unknown_name(word.starts_with('-') ? "option" : "subcommand", word, known));
}

CLI::App& add_command(CLI::App& app, const char* name, const char* summary, const char* footer) {
  return *app.add_subcommand(name, summary)->prefix_command()->footer(footer);
}

void add_timeout_flag(CLI::App& command, double& seconds, const char* help) {
  command.add_option("--timeout", seconds, help)
      ->check(CLI::Range(0.001, 86'400.0))
      ->option_text("SECONDS");
}

CLI::App& add_run(CLI::App& app, std::vector<GivenOption>& given) {
  CLI::App& command = add_command(
      app, "run", "Run and check a program and its children: gpumock run [OPTIONS] -- COMMAND...",
      "Each option is also a variable: --idle-ms is GPUMOCK_IDLE_MS.\n"
      "Exit status: the program's if that is not 0, else 86 after an error finding, else 0.");
  add_option_flags(command, given);
  return command;
}

CLI::App& add_test(CLI::App& app, bool& needs_fake, std::vector<GivenOption>& given) {
  CLI::App& command = add_command(
      app, "test",
      "As run, but variables may name real drivers: gpumock test [OPTIONS] -- COMMAND...",
      "OCL_ICD_FILENAMES names the OpenCL drivers, and the other APIs stay on the fakes.");
  command.add_flag("--needs-fake", needs_fake, "On a real driver, say that it is skipped instead");
  add_option_flags(command, given);
  return command;
}

CLI::App& add_sweep(CLI::App& app, SweepFlags& flags, std::vector<GivenOption>& given) {
  CLI::App& command = add_command(
      app, "sweep", "Fail each of a program's calls in turn: gpumock sweep [OPTIONS] -- COMMAND...",
      "Exit status: the program's if that is not 0 with no fault, else 86 if a fault leads to a "
      "leak,\nan error finding, a crash or a hang, else 0.");
  command.add_option("-j,--jobs", flags.jobs, "Runs at a time (default: one a processor)")
      ->check(CLI::Range(1, 512))
      ->option_text("N");
  add_timeout_flag(command, flags.timeout_seconds,
                   "A run this long is a hang (default: ten times the run with no fault, plus 5)");
  add_option_flags(command, given);
  return command;
}

CLI::App& add_compare(CLI::App& app, CompareFlags& flags, std::vector<GivenOption>& given) {
  CLI::App& command = add_command(
      app, "compare",
      "Show where the fakes and real drivers differ: gpumock compare [OPTIONS] -- COMMAND...",
      "Exit status: 86 if a call's code, the bytes that it fetches or the program's status differ, "
      "else 0.");
  command
      .add_option("--record", flags.record,
                  "Only run on the real drivers, or on --driver, and write this")
      ->option_text("FILE");
  command.add_option("--against", flags.against, "Only run the half that this recording lacks")
      ->option_text("FILE");
  add_option_flags(command, given);
  return command;
}

CLI::App& add_env(CLI::App& app, std::string& format, std::vector<GivenOption>& given) {
  CLI::App& command = add_command(
      app, "env", "Print the variables that select the fakes: gpumock env [OPTIONS] [PROGRAM]",
      "In a shell: eval \"$(gpumock env)\"\n"
      "In a GitHub workflow: gpumock env --format plain >> \"$GITHUB_ENV\"\n"
      "Name a PROGRAM if its DT_RPATH leads to a real CUDA or HIP library.");
  command.add_option("--format", format, "Shell commands, NAME=value lines, or JSON (default: sh)")
      ->option_text("sh|plain|json");
  add_option_flags(command, given);
  return command;
}

CLI::App& add_doctor(CLI::App& app, double& timeout_seconds) {
  CLI::App& command = add_command(
      app, "doctor", "Check the loaders, the fakes and a program: gpumock doctor [PROGRAM]",
      "Exit status: 1 if there is a problem, else 0, also after warnings.");
  add_timeout_flag(command, timeout_seconds, "The time that each driver gets (default: 30)");
  return command;
}

CLI::App& add_profile(CLI::App& app, ProfileFlags& flags) {
  CLI::App& command = add_command(
      app, "profile", "Record this machine's devices for --profile: gpumock profile -o FILE",
      "Exit status: 1 if there is no device, or a driver fails; FILE then stays as it was.");
  command.add_option("-o,--output", flags.output, "Where to write (default: standard output)")
      ->option_text("FILE");
  command
      .add_option("--api", flags.apis,
                  "Only opencl, cuda, level_zero or hip; may be repeated (default: all there are)")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->option_text("API");
  command
      .add_option("--platform", flags.platform,
                  "Only this OpenCL platform: its number from 0, or a part of its name")
      ->option_text("N|NAME");
  add_timeout_flag(command, flags.timeout_seconds, "The time that each driver gets (default: 30)");
  return command;
}

CLI::App& add_explain(CLI::App& app) {
  return add_command(app, "explain",
                     "Show a rule, with a wrong and a right example: gpumock explain [RULE]",
                     "Without a RULE, it lists them all.");
}

void refuse_operands(const CLI::App& profile_command, Tail tail) {
  const std::vector<std::string> words = operands_of(profile_command, tail);
  if (words.empty()) return;
  throw core::InputError(
      fmt::format("unexpected \"{0}\"; to write that file, say -o {0}", words[0]));
}

int run_command_line(int argc, char** argv) {
  CLI::App app("Runs GPU host code on fake drivers, and reports its bugs.", "gpumock");
  app.set_version_flag("--version", "gpumock " GPUMOCK_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(34);

  std::vector<GivenOption> given;
  bool needs_fake = false;
  SweepFlags sweep_flags;
  CompareFlags compare_flags;
  std::string env_format = "sh";
  double doctor_seconds = default_probe_seconds;
  ProfileFlags profile_flags;
  const CLI::App& run_command = add_run(app, given);
  const CLI::App& test_command = add_test(app, needs_fake, given);
  const CLI::App& sweep_command = add_sweep(app, sweep_flags, given);
  const CLI::App& compare_command = add_compare(app, compare_flags, given);
  const CLI::App& env_command = add_env(app, env_format, given);
  const CLI::App& doctor_command = add_doctor(app, doctor_seconds);
  const CLI::App& profile_command = add_profile(app, profile_flags);
  const CLI::App& explain_command = add_explain(app);

  if (argc > 1 && argv[1] != std::string_view("--")) check_first_word(app, argv[1]);
  const Tail tail(std::find(argv, argv + argc, std::string_view("--")), argv + argc);
  try {
    app.parse(static_cast<int>(tail.data() - argv), argv);
    if (run_command.parsed()) {
      const std::vector<std::string> command = command_of(run_command, tail);
      return run(enter_environment(given, command[0]), command);
    }
    if (test_command.parsed()) return run_test(given, needs_fake, command_of(test_command, tail));
    if (sweep_command.parsed()) return sweep(given, sweep_flags, command_of(sweep_command, tail));
    if (compare_command.parsed())
      return compare(given, compare_flags, command_of(compare_command, tail));
    if (doctor_command.parsed()) return doctor(program_of(doctor_command, tail), doctor_seconds);
    if (profile_command.parsed()) {
      refuse_operands(profile_command, tail);
      return record_profile(profile_flags);
    }
    if (explain_command.parsed()) {
      const std::string rule = only_operand_of(explain_command, tail, "[RULE]");
      print(rule.empty() ? list_of_rules() : explanation_of(rule));
      return 0;
    }
    print(variables_text(given, env_format, program_of(env_command, tail)));
    return 0;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    core::print_error(fmt::format("{} (see --help)", error.what()));
  } catch (const CannotRun& error) {
    core::print_error(error.what());
    return error.code().value() == ENOENT ? not_found_status : not_executable_status;
  } catch (const core::InputError& error) {
    core::print_error(error.what());
  }
  // `eval` of nothing would succeed, and the script would go on with the real drivers.
  const bool may_be_evaluated =
      env_command.parsed() && isatty(STDOUT_FILENO) == 0 && env_format == "sh";
  if (may_be_evaluated) std::puts("false");
  return usage_status;
}

}  // namespace
}  // namespace gpumock::cli

int main(int argc, char** argv) {
  try {
    return gpumock::cli::run_command_line(argc, argv);
  } catch (const std::bad_alloc&) {
    gpumock::core::print_error("out of memory" + gpumock::core::describe_memory_limits());
  } catch (const std::exception& error) {
    gpumock::core::print_error(error.what());
  }
  return gpumock::cli::usage_status;
}
