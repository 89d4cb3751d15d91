// Chooses between the fakes and real drivers.
#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "core/calls/entry_point.hpp"
#include "core/os/libraries.hpp"
#include "core/process/icd_folder.hpp"
#include "core/process/level_zero_drivers.hpp"
#include "core/process/linked_drivers.hpp"
#include "core/process/machine.hpp"
#include "core/support/escape.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"
#include "harness/control/control.hpp"

namespace gpumock::control {
namespace {

std::string variable_text(const char* name) {
  const char* value = std::getenv(name);
  return std::string(core::trim(value ? value : ""));
}

bool is_fake_icd(const std::string& library) {
  return core::base_name(library) == core::base_name(core::fake_opencl_path());
}

// What the variables ask for. They are read once, since selecting drivers changes them.
struct DriverChoice {
  std::string driver = variable_text("GPUMOCK_DRIVER");
  // A parent process may have set it to select the fake, which is no choice of the user's.
  std::vector<std::string> icds = core::split(
      core::is_fake_opencl_selected_by_path() ? "" : variable_text("OCL_ICD_FILENAMES"), ':');
  std::string description;
  bool selected = false;

  bool wants_real() const { return driver == "real"; }
  bool opencl_is_fake() const {
    return !wants_real() && (icds.empty() || std::ranges::any_of(icds, is_fake_icd));
  }
};

// Makes the loader read its variables now, and returns the names of the platforms it then has.
std::vector<std::string> start_opencl_loader() {
  // Declared here, so that the control library needs no OpenCL to build or to load.
  using GetPlatformIds = int (*)(unsigned, void**, unsigned*);
  using GetPlatformInfo = int (*)(void*, unsigned, size_t, void*, size_t*);
  constexpr unsigned platform_name_query = 0x0902;
  constexpr unsigned max_platforms = 32;

  void* loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!loader) return {};
  const auto get_ids = reinterpret_cast<GetPlatformIds>(dlsym(loader, "clGetPlatformIDs"));
  const auto get_info = reinterpret_cast<GetPlatformInfo>(dlsym(loader, "clGetPlatformInfo"));
  void* platforms[max_platforms];
  unsigned count = 0;
  if (!get_ids || !get_info || get_ids(max_platforms, platforms, &count) != 0) return {};
  std::vector<std::string> names;
  for (unsigned i = 0; i < std::min(count, max_platforms); ++i) {
    char name[256]{};
    get_info(platforms[i], platform_name_query, sizeof name - 1, name, nullptr);
    names.emplace_back(name);
  }
  return names;
}

std::string describe_platforms(const std::vector<std::string>& names) {
  return names.empty() ? "no OpenCL platform" : "OpenCL: " + core::join(names, ", ");
}

// Puts a variable back, so that child processes make the same choice for themselves.
class SavedVariable {
 public:
  explicit SavedVariable(const char* name) : name_(name) {
    if (const char* value = std::getenv(name)) value_ = value;
  }
  SavedVariable(const SavedVariable&) = delete;
  SavedVariable& operator=(const SavedVariable&) = delete;
  ~SavedVariable() { value_ ? setenv(name_, value_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> value_;
};

// ocl-icd ignores OCL_ICD_FILENAMES, and Khronos's loader adds the system's drivers to it.
std::string select_named_icds(std::vector<std::string> icds) {
  const std::string asked = core::join(icds, ":");
  for (std::string& icd : icds) {
    if (is_fake_icd(icd)) icd = core::fake_opencl_path();
    // Loaders pass over a driver that they cannot open, and would leave no trace of the typo.
    if (!dlopen(icd.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
      throw core::InputError(fmt::format("OCL_ICD_FILENAMES: {}", dlerror()));
    }
  }
  const SavedVariable vendors("OCL_ICD_VENDORS");
  const SavedVariable filenames("OCL_ICD_FILENAMES");
  const core::IcdFolder folder(icds);
  folder.select();
  const auto platforms = start_opencl_loader();
  if (platforms.empty()) {
    throw core::InputError(fmt::format("OCL_ICD_FILENAMES: {} has no OpenCL platform", asked));
  }
  return fmt::format("OCL_ICD_FILENAMES={} ({})", asked, describe_platforms(platforms));
}

std::string select_fakes() {
  // The loader is left to start later, so that options can still shape the machine.
  core::IcdFolder({core::fake_opencl_path()}).select();
  const core::MachineLock lock;
  return fmt::format("the fake drivers (profile {})", core::option_set().get("profile"));
}

constexpr const char* restarted_variable = "GPUMOCK_RESTARTED";

// The library to load in place of the one of that name; empty if nothing is to change.
std::string replacement_for(const char* name, const DriverChoice& choice) {
  const std::string fake = core::fake_driver(name);
  const std::string loaded = core::loaded_driver(name);
  std::error_code error;
  if (fake.empty() || loaded.empty() ||
      std::filesystem::equivalent(loaded, fake, error) != choice.wants_real())
    return {};
  // With no real driver to swap in, the fake answers that there is no device.
  return choice.wants_real() ? core::installed_driver(name) : fake;
}

// A later dlopen by name would find the fake, through the test binary's search path.
void load_installed_drivers() {
  for (const char* name : core::linked_driver_names) {
    if (!core::loaded_driver(name).empty()) continue;
    const std::string installed = core::installed_driver(name);
    if (!installed.empty()) dlopen(installed.c_str(), RTLD_LAZY | RTLD_LOCAL);
  }
}

// Returns only if the CUDA and HIP libraries that are loaded, if any, are the ones to use.
void select_linked_drivers(const DriverChoice& choice, char** argv) {
  const bool has_restarted = std::getenv(restarted_variable) != nullptr;
  unsetenv(restarted_variable);
  if (!choice.wants_real()) core::prefer_fake_drivers("/proc/self/exe");
  std::vector<std::string> wanted;
  for (const char* name : core::linked_driver_names) {
    if (std::string other = replacement_for(name, choice); !other.empty()) wanted.push_back(other);
  }
  if (wanted.empty()) return;
  if (argv && !has_restarted) {
    // The first is put on the path last, so that no other's folder shadows it.
    std::for_each(wanted.rbegin(), wanted.rend(), [](const std::string& library) {
      core::prefer_driver(library, "/proc/self/exe");
    });
    setenv(restarted_variable, "1", 1);
    execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), argv);
  }
  throw core::InputError(
      fmt::format("another {} is loaded already; start the program with LD_PRELOAD={}",
                  core::base_name(wanted[0]), core::join(wanted, ":")));
}

void select_drivers(DriverChoice& choice, char** argv) {
  if (!choice.driver.empty() && choice.driver != "fake" && !choice.wants_real()) {
    throw core::InputError("GPUMOCK_DRIVER: " +
                           core::unknown_name("value", choice.driver, {"fake", "real"}));
  }
  select_linked_drivers(choice, argv);
  if (choice.wants_real()) {
    load_installed_drivers();
    core::deselect_fake_opencl();
    core::deselect_fake_level_zero();
  } else {
    core::select_fake_level_zero();
    core::load_fakes();
  }
  if (!choice.icds.empty()) {
    choice.description = select_named_icds(choice.icds);
  } else if (choice.wants_real()) {
    choice.description =
        fmt::format("this machine's drivers ({})", describe_platforms(start_opencl_loader()));
  } else {
    choice.description = select_fakes();
  }
  choice.description = core::printable(choice.description);
}

}  // namespace
}  // namespace gpumock::control

using namespace gpumock;

gpumock_status gpumock_select_drivers() { return gpumock_select_drivers_or_restart(nullptr); }

gpumock_status gpumock_select_drivers_or_restart(char** argv) {
  return control::status_of([&] {
    auto& choice = core::immortal<control::DriverChoice>();
    if (!choice.selected) select_drivers(choice, argv);
    choice.selected = true;
  });
}

int gpumock_is_fake(const char* api) {
  const auto& choice = core::immortal<control::DriverChoice>();
  const bool includes_opencl = !api || std::string_view(api) == "opencl";
  if (includes_opencl) return choice.opencl_is_fake() ? 1 : 0;
  const auto is_named = [&](const core::Api* loaded) {
    return loaded->names.api == std::string_view(api);
  };
  return !choice.wants_real() && std::ranges::any_of(core::loaded_apis(), is_named) ? 1 : 0;
}

const char* gpumock_describe_drivers() {
  const auto& choice = core::immortal<control::DriverChoice>();
  return choice.selected ? choice.description.c_str() : "no drivers have been selected";
}
