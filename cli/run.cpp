#include "cli/run.hpp"

#include <fmt/core.h>

#include <csignal>
#include <filesystem>

#include "cli/child_process.hpp"
#include "cli/exit_status.hpp"
#include "cli/leftovers.hpp"
#include "core/os/libraries.hpp"
#include "core/report/report_file.hpp"
#include "core/report/trace.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

// A path that cannot be written fails before the run, and no earlier report outlives its start.
void prepare_report_file(const std::string& path, const core::Journal& journal) {
  // The reader of a pipe or a terminal would get two reports.
  std::error_code error;
  if (path.empty() || std::filesystem::is_other(path, error)) return;
  core::write_report_file(path, core::read_run_report(journal), {});
}

bool try_write_report_file(const std::string& path, const core::RunReport& report,
                           const core::Ending& ending) {
  try {
    if (!path.empty()) core::write_report_file(path, report, ending);
    return true;
  } catch (const core::InputError& error) {
    core::print_error(error.what());
    return false;
  }
}

std::string explain_signal(int signal, const core::Journal& journal) {
  std::string text = describe_death(signal);
  // Once a fake is running, it reports such a crash itself, with the source line.
  if ((signal == SIGSEGV || signal == SIGBUS) && journal.counters().processes == 0) {
    text +=
        "gpumock: note: no fake had started, so the cause is unknown; if this was the program's "
        "first OpenCL call, check its handles, since an invalid one crashes inside the OpenCL "
        "loader\n";
  }
  return text;
}

// Otherwise a test of an error path would pass without having taken it.
std::string note_idle_faults(const core::OptionSet& options,
                             const core::Journal::Counters& counters) {
  std::string text;
  for (const auto& [name, count] : {std::pair{"fail", &counters.injected_faults},
                                    {"fail-command", &counters.failed_commands},
                                    {"lose-device", &counters.device_losses}}) {
    if (options.get(name).empty() || *count != 0) continue;
    text += fmt::format("gpumock: note: --{} {} had no effect, as the program never got that far\n",
                        name, options.get(name));
  }
  return text;
}

}  // namespace

int run(const core::OptionSet& options, const std::vector<std::string>& command) {
  if (!options.trace_file.empty()) core::start_trace_file(options.trace_file);
  const core::Journal journal = core::Journal::create_shared();
  setenv(core::Journal::variable, journal.path().c_str(), 1);
  prepare_report_file(options.json_file, journal);
  const Watchdog watchdog([&] {
    try_write_report_file(options.json_file, core::read_run_report(journal), {.signal = SIGKILL});
  });

  const core::Ending ending = run_child_process(command);

  // The reader of standard error may be gone, as after `2>&1 | head`.
  std::signal(SIGPIPE, SIG_IGN);
  const core::RunReport report = core::read_run_report(journal);
  if (ending.signal) core::write_to_stderr(explain_signal(*ending.signal, journal));
  core::write_to_stderr(core::summary_text(report) + note_idle_faults(options, journal.counters()));
  const bool has_missed_layer = core::wants_real_drivers() && journal.counters().processes == 0;
  if (has_missed_layer) {
    core::write_to_stderr(
        "gpumock: note: no call reached the layer, so nothing was checked; it serves "
        "OpenCL and CUDA\n");
  }
  const bool reported = try_write_report_file(options.json_file, report, ending);
  if (const int status = shell_status(ending); status != 0) return status;
  if (report.errors > 0) return findings_status;
  return reported ? 0 : usage_status;
}

}  // namespace gpumock::cli
