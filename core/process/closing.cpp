#include "core/process/closing.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "core/report/annotations.hpp"
#include "core/report/findings.hpp"
#include "core/report/sarif.hpp"
#include "core/report/suppression.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_findings_repeated = 50;

}  // namespace

std::string describe_unseen_findings(const Options& options, const RunReport& report) {
  std::string text;
  std::size_t count = 0;
  for (const Finding& finding : report.findings) {
    if (!finding.is_unseen || ++count > max_findings_repeated) continue;
    Finding shown = finding;
    if (options.prints_suppressions) remark_on_suppression(shown);
    text += to_text(shown);
  }
  if (count > max_findings_repeated) {
    text += fmt::format(
        "gpumock: note: the program's output was captured; --log FILE gets the other {}\n",
        counted(count - max_findings_repeated, "finding"));
  }
  return text;
}

// Otherwise a test of an error path would pass without having taken it.
std::string describe_idle_options(const OptionSet& options, const Journal& journal) {
  const Journal::Counters& counters = journal.counters();
  std::string text = describe_unmatched(options.suppressions, journal);
  for (const auto& [name, count] : {std::pair{"fail", &counters.injected_faults},
                                    {"fail-command", &counters.failed_commands},
                                    {"lose-device", &counters.device_losses}}) {
    if (options.get(name).empty() || *count != 0) continue;
    text += fmt::format("gpumock: note: --{} {} had no effect, as the program never got that far\n",
                        name, options.get(name));
  }
  return text;
}

bool write_reports(const Options& options, const RunReport& report, const Ending& ending) {
  bool has_written_all = true;
  const auto write = [&](const std::string& file, const auto& body) {
    try {
      if (!file.empty()) body();
    } catch (const InputError& error) {
      print_error(error.what());
      has_written_all = false;
    }
  };
  write(options.json_file, [&] { write_report_file(options.json_file, report, ending); });
  write(options.sarif_file,
        [&] { write_report_file(options.sarif_file, sarif_text(report, ending)); });
  return has_written_all;
}

void print_annotations(const Options& options, const RunReport& report) {
  if (options.annotates) write_highlighted(STDERR_FILENO, annotations_text(report.findings));
}

void close_run_without_wrapper(const OptionSet& options, const Ending& ending) {
  const RunReport report = read_run_report(journal());
  if (do_messages_reach_user()) write_message(describe_unseen_findings(options, report));
  if (options.always_summarises) write_message(summary_text(report, true));
  write_message(describe_idle_options(options, journal()));
  print_annotations(options, report);
  Options rest = options;
  // A file has been kept up to date all along.
  if (rest.json_file != standard_output_name) rest.json_file.clear();
  std::fflush(stdout);
  write_reports(rest, report, ending);
}

}  // namespace gpumock::core
