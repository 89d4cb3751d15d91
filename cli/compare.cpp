#include "cli/compare.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/child_process.hpp"
#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "cli/recording.hpp"
#include "cli/run.hpp"
#include "core/order/recording.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

std::string driver_named_by(const std::vector<GivenOption>& given) {
  std::string driver(core::trim(core::variable_text("GPUMOCK_DRIVER")));
  for (const auto& [row, value] : given) {
    if (row->name == "driver") driver = value;
  }
  return driver;
}

// In a process of its own, since choosing drivers changes the variables for good.
Recording record(std::vector<GivenOption> given, const std::string& driver,
                 const std::vector<std::string>& command) {
  const int entries = memfd_create("gpumock-recording", MFD_CLOEXEC);
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), entries);
  given.push_back({&core::find_option("driver"), driver});
  core::write_message(fmt::format("gpumock: compare: running on the {} drivers\n", driver));
  const pid_t child = fork();
  if (child == 0) {
    setenv(core::recording_variable, path.c_str(), 1);
    const core::OptionSet options = enter_environment(given, command[0]);
    const int status = run(options, command);
    Recording::note_end(path, status == findings_status ? 0 : status);
    std::exit(0);
  }
  int status = 0;
  if (entries < 0 || child < 0 || waitpid(child, &status, 0) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a run");
  // It has said why.
  if (status != 0)
    std::exit(WIFEXITED(status) ? WEXITSTATUS(status) : signal_status_base + WTERMSIG(status));
  Recording recording = Recording::of_run(path, driver);
  close(entries);
  return recording;
}

}  // namespace

int compare(const std::vector<GivenOption>& given, const CompareFlags& flags,
            const std::vector<std::string>& command) {
  const std::string named = driver_named_by(given);
  if (!flags.record.empty()) {
    if (!flags.against.empty()) throw core::InputError("--record and --against exclude each other");
    replace_file(flags.record, record(given, named.empty() ? "real" : named, command).text());
    return 0;
  }
  const Recording first =
      flags.against.empty() ? record(given, "fake", command) : Recording::read(flags.against);
  const Recording second = record(given, first.is_real() ? "fake" : "real", command);
  const auto [are_equal, verdict] =
      first.is_real() ? second.compare_with(first) : first.compare_with(second);
  core::write_message(verdict);
  return are_equal ? 0 : findings_status;
}

}  // namespace gpumock::cli
