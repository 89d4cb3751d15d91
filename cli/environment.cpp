#include "cli/environment.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "cli/static_cudart.hpp"
#include "core/config/profile.hpp"
#include "core/os/layers.hpp"
#include "core/os/libraries.hpp"
#include "core/process/driver_choice.hpp"
#include "core/process/linked_drivers.hpp"
#include "core/process/ptx_switches.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

// Otherwise the journal would get such a number, and the program would print into it.
void reserve_closed_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

// Empty if the option's value names no file.
std::vector<std::string> paths_of(const core::OptionRow& row, const std::string& value) {
  const bool is_name = row.name == "profile" && core::is_built_in_profile(value);
  const bool is_path = row.placeholder.ends_with("FILE") || row.placeholder == "LIBRARY" ||
                       row.placeholder == "FOLDER";
  if (is_name || !is_path) return {};
  return row.list_separator == '\0' ? std::vector{value} : core::split(value, row.list_separator);
}

bool is_same_ordinary_file(const std::string& one, const std::string& other) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (one.empty() || other.empty() || fs::is_other(one, error)) return false;
  if (fs::exists(one, error)) return fs::equivalent(one, other, error);
  const fs::path place = fs::weakly_canonical(fs::absolute(one), error);
  return !error && place == fs::weakly_canonical(fs::absolute(other), error);
}

void require_outputs_of_their_own(const core::OptionSet& options) {
  for (const std::string_view output : {"json", "sarif", "trace", "log"}) {
    for (const auto& [name, value] : options.given) {
      for (const std::string& path : paths_of(core::find_option(name), value)) {
        if (name == output || !is_same_ordinary_file(options.get(output), path)) continue;
        throw core::InputError(
            fmt::format("--{}: {} is also the file of --{}", output, path, name));
      }
    }
  }
}

// A flag replaces its variable, also for an option that can be repeated.
core::OptionSet read_options(const std::vector<GivenOption>& given) {
  reserve_closed_standard_descriptors();
  for (const GivenOption& option : given) {
    // It decides whose functions the other options may name.
    if (option.row->name == "driver") {
      setenv(option.row->variable().c_str(), option.value.c_str(), 1);
    } else {
      unsetenv(option.row->variable().c_str());
    }
  }
  if (core::wants_real_drivers()) core::prepare_cuda_layer();
  core::load_fakes();
  core::OptionSet options;
  if (std::ranges::count(given, "driver", [](const GivenOption& each) { return each.row->name; }) !=
      0)
    unsetenv("GPUMOCK_DRIVER");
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
  require_outputs_of_their_own(options);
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
  std::vector<std::string> paths = paths_of(row, value);
  if (paths.empty()) return value;
  for (std::string& path : paths) {
    path = lasting_path(row, path);
    if (path.find(row.list_separator) != std::string::npos) {
      throw core::InputError(fmt::format("--{}: the path {} cannot be passed on, as it has a '{}'",
                                         row.name, path, row.list_separator));
    }
  }
  return core::join(paths, {&row.list_separator, 1});
}

void export_options(const core::OptionSet& options) {
  for (const auto& [name, value] : options.given) {
    if (name == "json" || name == "sarif") continue;
    const core::OptionRow& row = core::find_option(name);
    setenv(row.variable().c_str(), with_absolute_paths(row, value).c_str(), 1);
  }
  // This process writes the reports for them all.
  unsetenv("GPUMOCK_JSON");
  unsetenv("GPUMOCK_SARIF");
}

// An ICD's file, or a variable that names one.
bool has_real_opencl() {
  const std::string vendors = core::variable_text("OCL_ICD_VENDORS");
  std::error_code error;
  return !core::variable_text("OCL_ICD_FILENAMES").empty() ||
         (!vendors.empty() && !std::filesystem::is_directory(vendors, error)) ||
         std::filesystem::directory_iterator(vendors.empty() ? "/etc/OpenCL/vendors" : vendors,
                                             error) != std::filesystem::directory_iterator();
}

void put_front_before_loader(const std::string& program) {
  if (!core::is_opencl_layer_selected()) return;
  const std::string front = core::prepare_opencl_front(core::installed_driver("libOpenCL.so.1"));
  if (!front.empty()) core::prefer_driver(front, program);
}

void select_real_drivers(const std::string& program) {
  const core::DriverChoice choice;
  choice.check();
  choice.tell_loaders();
  put_front_before_loader(program);
  const std::string cuda_layer = core::prepare_cuda_layer();
  if (!cuda_layer.empty()) return core::prefer_driver(cuda_layer, program);
  if (!has_real_opencl())
    throw core::InputError("--driver real: this machine has no OpenCL driver and no CUDA driver");
}

}  // namespace

std::string path_of(const std::string& program) {
  if (program.find('/') != std::string::npos) return program;
  for (const std::string& folder : core::split(core::variable_text("PATH"), ':')) {
    std::error_code error;
    std::string path = std::filesystem::path(folder) / program;
    if (std::filesystem::exists(path, error)) return path;
  }
  return program;
}

core::OptionSet enter_environment(const std::vector<GivenOption>& given, const std::string& program,
                                  const std::vector<std::string>& icds) {
  core::OptionSet options = read_options(given);
  export_options(options);
  if (core::wants_real_drivers()) {
    select_real_drivers(path_of(program));
    return options;
  }
  warn_of_static_cudart(path_of(program));
  core::DriverChoice{.is_real = false, .icds = icds}.tell_loaders();
  put_front_before_loader(path_of(program));
  core::prefer_fake_drivers(path_of(program));
  core::ask_compilers_for_ptx(options);
  // DPC++ otherwise hides the devices of vendors that it does not know. A user's own list stays.
  setenv("SYCL_DEVICE_ALLOWLIST", "", /*overwrite=*/0);
  return options;
}

}  // namespace gpumock::cli
