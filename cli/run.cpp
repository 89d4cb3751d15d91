#include "cli/run.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <csignal>
#include <filesystem>

#include "cli/child_process.hpp"
#include "cli/exit_status.hpp"
#include "cli/leftovers.hpp"
#include "cli/output.hpp"
#include "core/os/libraries.hpp"
#include "core/process/closing.hpp"
#include "core/report/baseline.hpp"
#include "core/report/findings.hpp"
#include "core/report/sarif.hpp"
#include "core/report/suppression.hpp"
#include "core/report/trace.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

// The reader of a pipe or a terminal would get two reports.
bool can_be_rewritten(const std::string& path) {
  std::error_code error;
  return !path.empty() && path != core::standard_output_name &&
         !std::filesystem::is_other(path, error);
}

// A path that cannot be written fails before the run, and no earlier report outlives its start.
void prepare_outputs(const core::Options& options) {
  if (!options.trace_file.empty()) core::start_trace_file(options.trace_file);
  if (can_be_rewritten(options.json_file)) core::write_report_file(options.json_file, {}, {});
  if (can_be_rewritten(options.sarif_file))
    core::write_report_file(options.sarif_file, core::sarif_text({}, {}));
}

// The program's output would spoil a report that goes to the same place.
core::Ending run_beside_reports(const core::Options& options,
                                const std::vector<std::string>& command) {
  if (options.json_file != core::standard_output_name &&
      options.sarif_file != core::standard_output_name)
    return run_child_process(command);
  const int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const core::Ending ending = run_child_process(command);
  dup2(output, STDOUT_FILENO);
  close(output);
  return ending;
}

std::string explain_signal(int signal, const core::RunReport& report) {
  std::string text = describe_death(signal);
  // Once a fake is running, it reports such a crash itself, with the source line.
  if ((signal == SIGSEGV || signal == SIGBUS) && report.processes == 0) {
    text +=
        "gpumock: note: no fake had started, so the cause is unknown; if this was the program's "
        "first OpenCL call, check its handles, since an invalid one crashes inside the OpenCL "
        "loader\n";
  }
  return text;
}

std::string explain_no_driver(bool is_error) {
  return fmt::format(
      "gpumock: {}: {}\n", is_error ? "error" : "note",
      core::wants_real_drivers()
          ? "no call reached the layer, so nothing was checked; it serves OpenCL and CUDA"
          : "no process reached a fake driver");
}

}  // namespace

int run(const core::OptionSet& options, const std::vector<std::string>& command) {
  // As when CTest runs under `gpumock run`, and starts each test with `gpumock test`.
  const bool is_inside_a_run =
      std::getenv(core::Journal::variable) && core::journal().is_inherited();
  prepare_outputs(options);
  start_log(options.log_file, is_inside_a_run);
  const core::Journal journal = core::Journal::create_shared();
  setenv(core::Journal::variable, journal.path().c_str(), 1);
  if (options.baseline) options.baseline->share_through(journal);
  const Watchdog watchdog(
      [&] { core::write_reports(options, core::read_run_report(journal), {.signal = SIGKILL}); });

  const core::Ending ending = run_beside_reports(options, command);

  // The reader of standard error may be gone, as after `2>&1 | head`.
  std::signal(SIGPIPE, SIG_IGN);
  core::RunReport report = core::read_run_report(journal);
  core::write_message(core::describe_unseen_findings(options, report));
  std::string closing = ending.signal ? explain_signal(*ending.signal, report) : "";
  closing += core::summary_text(report, options.always_summarises);
  if (report.processes == 0) closing += explain_no_driver(options.strict);
  closing += core::describe_idle_options(options, journal);
  print_closing_lines(closing, options.log_file);
  if (is_inside_a_run) {
    const bool is_captured = !core::do_messages_reach_user();
    for (core::Finding& finding : report.findings) finding.is_unseen = is_captured;
    core::add_to_own_journal(report);
    core::pass_on_matches(journal);
  } else {
    core::print_annotations(options, report);
  }
  const bool reported = core::write_reports(options, report, ending);
  if (const int status = shell_status(ending); status != 0) return status;
  if (report.errors > 0 || (options.strict && report.processes == 0)) return findings_status;
  return reported ? 0 : usage_status;
}

}  // namespace gpumock::cli
