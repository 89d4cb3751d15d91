// Chooses between the fakes and real drivers.
#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/calls/call.hpp"
#include "core/ledger/real_handles.hpp"
#include "core/os/layers.hpp"
#include "core/os/libraries.hpp"
#include "core/os/sonames.hpp"
#include "core/process/driver_choice.hpp"
#include "core/process/linked_drivers.hpp"
#include "core/process/machine.hpp"
#include "core/process/ptx_switches.hpp"
#include "core/report/rule.hpp"
#include "core/support/escape.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"
#include "harness/control/control.hpp"

namespace gpumock::control {
namespace {

struct Selection {
  core::DriverChoice choice;
  std::string description;        // empty until the drivers have been selected
  bool has_opencl_layer = false;  // which a loader may have passed over
  bool has_real_hip = false;      // because the program has asked for it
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
    const core::MachineLock lock;
    core::immortal<Selection>().has_opencl_layer = core::find_real_handle(platforms[i]) != nullptr;
  }
  return names;
}

std::string describe_selection(const core::DriverChoice& choice, const std::string& named) {
  // The fake's loader is left to start later, so that options can still shape the machine.
  if (!choice.is_real && choice.icds.empty()) {
    const core::MachineLock lock;
    return fmt::format("the fake drivers (profile {})", core::option_set().get("profile"));
  }
  const std::vector<std::string> names = start_opencl_loader();
  const std::string platforms =
      names.empty() ? "no OpenCL platform" : "OpenCL: " + core::join(names, ", ");
  if (choice.icds.empty()) return fmt::format("this machine's drivers ({})", platforms);
  if (names.empty()) {
    throw core::InputError(fmt::format("OCL_ICD_FILENAMES: {} has no OpenCL platform", named));
  }
  return fmt::format("OCL_ICD_FILENAMES={} ({})", named, platforms);
}

constexpr const char* restarted_variable = "GPUMOCK_RESTARTED";

// The preloaded library sends the calls of NVIDIA's runtime and cuBLAS to the fakes.
bool is_redirected(std::string_view name) {
  return (name.starts_with("libcudart.") || name.starts_with("libcublas")) &&
         !core::loaded_driver(core::sonames::cuda_preload).empty();
}

// Opened now, it redirects the libraries that are loaded later. Returns whether it came too late
// for one that is loaded already.
bool open_redirector_late() {
  const std::string path = core::fake_driver(core::sonames::cuda_preload);
  if (path.empty() || !core::loaded_driver(core::sonames::cuda_preload).empty()) return false;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (!library) throw core::InputError(fmt::format("cannot load a fake driver: {}", dlerror()));
  return reinterpret_cast<bool (*)()>(dlsym(library, "gpumock_finds_nvidias_runtime"))();
}

// NVIDIA's cuBLAS is slow to load, and of no use on a machine without its driver.
std::string usable_real_library(const std::string& name) {
  static const bool has_cuda = !core::installed_driver(core::sonames::mock_cuda).empty();
  return has_cuda || !name.starts_with("libcublas") ? core::installed_driver(name) : "";
}

bool has_cuda_layer() {
  std::error_code error;
  return std::filesystem::equivalent(core::loaded_driver(core::sonames::mock_cuda),
                                     core::cuda_layer_path(), error);
}

bool has_loaded(std::string_view start) {
  return std::ranges::any_of(core::sonames::linked_drivers, [&](const char* name) {
    return std::string_view(name).starts_with(start) && !core::loaded_driver(name).empty();
  });
}

// The library to load in place of the one of that name; empty if nothing is to change.
std::string replacement_for(const char* name, const core::DriverChoice& choice, bool may_restart) {
  const std::string fake = core::fake_driver(name);
  const std::string loaded = core::loaded_driver(name);
  std::error_code error;
  if (choice.is_real && !loaded.empty() && name == std::string_view(core::sonames::mock_cuda)) {
    // NVIDIA's will do, unchecked, where the program cannot start again.
    const bool may_stay =
        has_cuda_layer() || (!may_restart && !std::filesystem::equivalent(loaded, fake, error));
    if (may_stay) return {};
    if (std::string layer = core::prepare_cuda_layer(); !layer.empty()) return layer;
  }
  if (fake.empty() || loaded.empty() || (!choice.is_real && is_redirected(name)) ||
      std::filesystem::equivalent(loaded, fake, error) != choice.is_real)
    return {};
  // With no real driver to swap in, the fake answers that there is no device.
  return choice.is_real ? usable_real_library(name) : fake;
}

// A later dlopen by name would find the fake, through the test binary's search path.
void load_installed_drivers() {
  core::immortal<Selection>().has_real_hip = has_loaded("libamdhip64");
  const std::string layer = core::prepare_cuda_layer();
  if (!layer.empty() && core::loaded_driver(core::sonames::mock_cuda).empty()) {
    core::prefer_driver(layer, "/proc/self/exe");
    dlopen(layer.c_str(), RTLD_LAZY | RTLD_LOCAL);
  }
  for (const char* name : core::sonames::linked_drivers) {
    if (!core::loaded_driver(name).empty()) continue;
    const std::string installed = usable_real_library(name);
    if (!installed.empty()) dlopen(installed.c_str(), RTLD_LAZY | RTLD_LOCAL);
  }
}

// A loader that is loaded already stays, unchecked, where the program cannot start again.
void select_opencl_front(bool may_restart, std::vector<std::string>& wanted) {
  const std::string loaded = core::loaded_driver("libOpenCL.so.1");
  const std::string front = core::prepare_opencl_front(
      loaded.empty() ? core::installed_driver("libOpenCL.so.1") : loaded);
  if (front.empty()) return;
  if (loaded.empty()) {
    dlopen(front.c_str(), RTLD_LAZY | RTLD_LOCAL);
  } else if (may_restart) {
    wanted.push_back(front);
  }
}

// Returns only if the CUDA and HIP libraries that are loaded, if any, are the ones to use.
void select_linked_drivers(const core::DriverChoice& choice, char** argv) {
  const bool has_restarted = std::getenv(restarted_variable) != nullptr;
  unsetenv(restarted_variable);
  if (!choice.is_real) core::prefer_fake_drivers("/proc/self/exe");
  std::vector<std::string> wanted;
  for (const char* name : core::sonames::linked_drivers) {
    if (std::string other = replacement_for(name, choice, argv && !has_restarted); !other.empty())
      wanted.push_back(other);
  }
  const bool may_restart = argv && !has_restarted;
  if (choice.wants_opencl_layer()) select_opencl_front(may_restart, wanted);
  const bool has_missed_a_runtime = !choice.is_real && open_redirector_late();
  if (may_restart && (has_missed_a_runtime || !wanted.empty())) {
    // The first is put on the path last, so that no other's folder shadows it.
    std::for_each(wanted.rbegin(), wanted.rend(), [](const std::string& library) {
      core::prefer_driver(library, "/proc/self/exe");
    });
    setenv(restarted_variable, "1", 1);
    execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), argv);
  }
  // A runtime that was missed may never be called. If it is, the driver says what to do.
  if (wanted.empty()) return;
  throw core::InputError(
      fmt::format("another {} is loaded already; start the program with LD_PRELOAD={}",
                  core::base_name(wanted[0]), core::join(wanted, ":")));
}

// Returns their description.
std::string select_drivers(const core::DriverChoice& choice, char** argv) {
  const std::string named = core::variable_text("OCL_ICD_FILENAMES");
  choice.check();
  select_linked_drivers(choice, argv);
  choice.tell_loaders();
  choice.is_real ? load_installed_drivers() : core::load_fakes();
  if (!choice.is_real) {
    const core::MachineLock lock;
    core::ask_compilers_for_ptx(core::option_set());
  }
  return core::printable(describe_selection(choice, named));
}

}  // namespace
}  // namespace gpumock::control

using namespace gpumock;

gpumock_status gpumock_select_drivers() { return gpumock_select_drivers_or_restart(nullptr); }

gpumock_status gpumock_select_drivers_or_restart(char** argv) {
  return control::status_of([&] {
    auto& selection = core::immortal<control::Selection>();
    if (selection.description.empty())
      selection.description = control::select_drivers(selection.choice, argv);
  });
}

int gpumock_is_fake(const char* api) {
  const auto& choice = core::immortal<control::Selection>().choice;
  const bool includes_opencl = !api || std::string_view(api) == "opencl";
  if (includes_opencl) return choice.opencl_is_fake() ? 1 : 0;
  const auto is_named = [&](const core::Api* loaded) {
    return loaded->names.api == std::string_view(api);
  };
  return !choice.is_real && std::ranges::any_of(core::loaded_apis(), is_named) ? 1 : 0;
}

int gpumock_is_checked(const char* api) {
  const auto& selection = core::immortal<control::Selection>();
  if (gpumock_is_fake(api) != 0) return 1;
  if (api == nullptr) {
    const bool has_others =
        selection.has_real_hip || !core::loaded_driver("libze_loader.so.1").empty();
    const bool has_cuda = control::has_cuda_layer();
    if (!selection.choice.is_real) return selection.has_opencl_layer ? 1 : 0;
    return !has_others &&
                   (has_cuda || (selection.has_opencl_layer && !control::has_loaded("libcuda.")))
               ? 1
               : 0;
  }
  const std::string_view name = api;
  return (name == "opencl" && selection.has_opencl_layer) ||
                 (name == "cuda" && control::has_cuda_layer())
             ? 1
             : 0;
}

int gpumock_could_miss(const char* expectation) {
  if (gpumock_is_fake(nullptr) != 0 || !expectation) return 0;
  using enum core::Rule;
  for (const core::Rule rule :
       {device_pointer_on_host, unsafe_lookup, kernel_not_run, kernel_fault, kernel_race,
        uninitialized_read, use_after_fork, after_shutdown, invalid_call, unsupported_call}) {
    if (std::string_view(expectation).find(core::rule_row(rule).id) != std::string_view::npos)
      return 1;
  }
  const core::MachineLock lock;
  const auto is_launch = [](const core::LoggedCall& call) {
    return call.entry->purpose == core::Purpose::launches && call.code == 0;
  };
  return std::ranges::any_of(core::logged_calls(), is_launch) ? 1 : 0;
}

const char* gpumock_describe_drivers() {
  const std::string& description = core::immortal<control::Selection>().description;
  return description.empty() ? "no drivers have been selected" : description.c_str();
}
