#include "cli/sweep.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "cli/child_process.hpp"
#include "cli/exit_status.hpp"
#include "cli/leftovers.hpp"
#include "cli/output.hpp"
#include "core/process/sweep_progress.hpp"
#include "core/process/sweep_report.hpp"
#include "core/report/report_file.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

volatile std::sig_atomic_t stopping_signal = 0;
volatile std::sig_atomic_t stop_was_typed = 0;

// The runs are in process groups of their own, so a terminal's Ctrl-C reaches only this process.
void stop_on_signals() {
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    stopping_signal = signal;
    stop_was_typed = signal == SIGINT && info->si_code == SI_KERNEL ? 1 : 0;
  };
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    if (!is_ignored(signal)) sigaction(signal, &action, nullptr);
  }
  // The reader of standard error may be gone, as after `2>&1 | head`. Unlike SIG_IGN, a handler
  // does not pass to the program.
  if (!is_ignored(SIGPIPE)) std::signal(SIGPIPE, [](int /*signal*/) {});
  // Where it is ignored, the system discards a child's status.
  std::signal(SIGCHLD, SIG_DFL);
}

int exec_with_fault(std::vector<std::string>& command, const core::Journal& journal,
                    const std::string& fault) {
  setenv(core::Journal::variable, journal.path().c_str(), 1);
  // The faults that the user asked for are in every run.
  const char* others = std::getenv("GPUMOCK_FAIL");
  if (!fault.empty()) setenv("GPUMOCK_FAIL", (others ? fault + "," + others : fault).c_str(), 1);
  execute(command);
  return not_executable_status;
}

int exit_status_of(const core::Sweep& result) {
  if (stopping_signal != 0) return signal_status_base + stopping_signal;
  const core::Trial& first = result.without_fault;
  if (first.ending.signal || first.verdict == core::Verdict::error_exit)
    return shell_status(first.ending);
  return first.is_problem() || result.problems() != 0 ? findings_status : 0;
}

}  // namespace

int sweep(const std::vector<GivenOption>& given, const SweepFlags& flags,
          std::vector<std::string> command) {
  const core::OptionSet options = enter_environment(given, command[0]);
  if (!options.trace_file.empty()) {
    throw core::InputError("--trace: a sweep has many runs; trace one with gpumock run --fail");
  }
  if (!options.sarif_file.empty()) throw core::InputError("--sarif: a sweep writes only --json");
  const std::string program = path_of(command[0]);
  const bool is_found = program.find('/') != std::string::npos;
  if (!is_found || access(program.c_str(), X_OK) != 0) {
    const int error = is_found ? errno : ENOENT;
    throw CannotRun(error, std::generic_category(), "cannot run " + command[0]);
  }
  // A path that cannot be written fails now, and not after all the runs.
  if (!options.json_file.empty()) core::write_report_file(options.json_file, "");
  start_log(options.log_file, false);
  // A finding matters only beside the fault that led to it.
  unsetenv("GPUMOCK_LOG");

  const Watchdog watchdog([] {});
  stop_on_signals();
  core::SweepProgress progress(std::chrono::seconds(0));
  core::SweepSettings settings{.jobs = flags.jobs};
  settings.run = [&](const core::Journal& journal, const std::string& fault) {
    return exec_with_fault(command, journal, fault);
  };
  settings.on_progress = [&](std::size_t done, std::size_t total) {
    progress.show(done, total);
    return stopping_signal == 0;
  };
  if (flags.timeout_seconds > 0) {
    settings.first_time_limit = settings.time_limit = std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::duration<double>(flags.timeout_seconds));
  }
  const core::Sweep result = core::sweep_faults(settings);
  progress.end();
  if (stopping_signal != 0) kill_leftovers();
  if (stop_was_typed != 0) die_of_interrupt_at_exit();
  if (!options.json_file.empty()) core::write_report_file(options.json_file, sweep_json(result));
  print_closing_lines(sweep_text(result), options.log_file);
  return exit_status_of(result);
}

}  // namespace gpumock::cli
