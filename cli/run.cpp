#include "cli/run.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "cli/child_process.hpp"
#include "core/config/options.hpp"
#include "core/config/profile.hpp"
#include "core/findings/journal.hpp"
#include "core/findings/run_report.hpp"
#include "core/process/cuda_library.hpp"
#include "core/process/icd_folder.hpp"
#include "core/process/level_zero_drivers.hpp"
#include "core/process/libraries.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

constexpr int findings_status = 86;
// As shells report them.
constexpr int not_executable_status = 126;
constexpr int not_found_status = 127;
constexpr int signal_status_base = 128;

// Otherwise the journal would get such a number, and the program would print into it.
void reserve_closed_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

// A flag replaces its variable, also for an option that can be repeated.
core::Options read_options(const std::vector<GivenOption>& given) {
  for (const GivenOption& option : given) unsetenv(option.row->variable().c_str());
  core::Options options;
  options.set_from_environment();
  for (const auto& [row, value] : given) {
    try {
      if (value.empty()) throw core::InputError("the value is empty");
      options.set(row->name, value);
    } catch (const core::InputError& error) {
      throw core::InputError(fmt::format("--{}: {}", row->name, error.what()));
    }
  }
  if (options.schedule == core::Schedule::manual) {
    throw core::InputError("--schedule: only a test can step the manual schedule");
  }
  return options;
}

std::string lasting_path(const core::OptionRow& row, const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_fifo(path, error)) {
    throw core::InputError(fmt::format(
        "--{}: {} is a pipe, but every process of the run must read it; save it as a file",
        row.name, path));
  }
  return std::filesystem::absolute(path);
}

// The program may change its folder before it reads an option.
std::string with_absolute_paths(const core::OptionRow& row, const std::string& value) {
  const bool is_name = (row.name == "profile" && core::is_built_in_profile(value)) ||
                       (row.name == "libclang" && value.find('/') == std::string::npos);
  if (!row.placeholder.ends_with("FILE") || is_name) return value;
  if (row.list_separator == '\0') return lasting_path(row, value);
  std::vector<std::string> paths = core::split(value, row.list_separator);
  for (std::string& path : paths) {
    path = lasting_path(row, path);
    if (path.find(row.list_separator) != std::string::npos) {
      throw core::InputError(fmt::format("--{}: the path {} cannot be passed on, as it has a '{}'",
                                         row.name, path, row.list_separator));
    }
  }
  return core::join(paths, {&row.list_separator, 1});
}

void export_options(const core::Options& options) {
  for (const auto& [name, value] : options.given) {
    if (name == "json") continue;
    const core::OptionRow& row = core::find_option(name);
    setenv(row.variable().c_str(), with_absolute_paths(row, value).c_str(), 1);
  }
  // This process writes the one report for them all.
  unsetenv("GPUMOCK_JSON");
  unsetenv("GPUMOCK_DRIVER");
}

// A path that cannot be written fails before the run, and no earlier report outlives its start.
void prepare_report_file(const std::string& path, const core::Journal& journal) {
  // The reader of a pipe or a terminal would get two reports.
  std::error_code error;
  if (path.empty() || std::filesystem::is_other(path, error)) return;
  core::write_report_file(path, core::read_run_report(journal, {}).json);
}

bool try_write_report_file(const std::string& path, const core::RunReport& report) {
  try {
    if (!path.empty()) core::write_report_file(path, report.json);
    return true;
  } catch (const core::InputError& error) {
    core::write_to_stderr(fmt::format("gpumock: {}\n", error.what()));
    return false;
  }
}

std::string path_of(const std::string& program) {
  const char* search = program.find('/') == std::string::npos ? std::getenv("PATH") : nullptr;
  for (const std::string& folder : core::split(search ? search : "", ':')) {
    std::error_code error;
    std::string path = std::filesystem::path(folder) / program;
    if (std::filesystem::exists(path, error)) return path;
  }
  return program;
}

std::string explain_signal(int signal, const core::Journal& journal) {
  std::string text =
      fmt::format("gpumock: the program was killed by signal {} ({})\n", signal, strsignal(signal));
  // Once a fake is running, it reports such a crash itself, with the source line.
  if ((signal == SIGSEGV || signal == SIGBUS) && journal.counters().processes == 0) {
    text +=
        "gpumock: note: no fake had started, so the cause is unknown; if this was the program's "
        "first OpenCL call, check its handles, since an invalid one crashes inside the OpenCL "
        "loader\n";
  }
  return text;
}

}  // namespace

int run(const std::vector<GivenOption>& given, const std::vector<std::string>& command) {
  reserve_closed_standard_descriptors();
  core::load_fakes();
  const core::Options options = read_options(given);
  export_options(options);
  const core::Journal journal = core::Journal::create_shared();
  setenv(core::Journal::variable, journal.path().c_str(), 1);
  prepare_report_file(options.json_file, journal);
  const core::IcdFolder icds({core::fake_opencl_path()});
  icds.select();
  core::select_fake_level_zero();
  core::prefer_cuda_library(core::fake_cuda_path(), path_of(command[0]));

  core::Ending ending;
  try {
    ending = run_child_process(command);
  } catch (const std::system_error& error) {
    core::write_to_stderr(fmt::format("gpumock: {}\n", error.what()));
    return error.code().value() == ENOENT ? not_found_status : not_executable_status;
  }

  // The reader of standard error may be gone, as after `2>&1 | head`.
  std::signal(SIGPIPE, SIG_IGN);
  const core::RunReport report = core::read_run_report(journal, ending);
  if (ending.signal) core::write_to_stderr(explain_signal(*ending.signal, journal));
  core::write_to_stderr(report.summary);
  const bool reported = try_write_report_file(options.json_file, report);
  if (ending.signal) return signal_status_base + *ending.signal;
  if (const int status = ending.exit_status.value_or(0); status != 0) return status;
  if (report.errors > 0) return findings_status;
  return reported ? 0 : usage_status;
}

}  // namespace gpumock::cli
