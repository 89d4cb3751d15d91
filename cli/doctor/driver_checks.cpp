// What each API's library leads to, with gpumock and without, and whether the fake works there.
#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <utility>

#include "cli/doctor/checkup.hpp"
#include "cli/probing.hpp"
#include "core/os/libraries.hpp"
#include "core/os/sonames.hpp"
#include "core/process/linked_drivers.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

struct CheckedApi {
  const char* title;
  const char* name;  // for the probe
  const char* fake;
  const char* loader_remedy = nullptr;  // none if programs link the driver itself
};

constexpr CheckedApi checked_apis[] = {
    {"OpenCL", "opencl", core::sonames::mock_opencl,
     "install ocl-icd-libopencl1 (Debian, Ubuntu) or ocl-icd (Fedora, conda)"},
    {"CUDA driver", "cuda", core::sonames::mock_cuda},
    {"CUDA runtime", "cudart", core::sonames::mock_cudart},
    {"Level Zero", "level_zero", core::sonames::mock_level_zero,
     "install libze1 (Debian, Ubuntu), oneapi-level-zero (Fedora) or level-zero (conda)"},
    {"HIP", "hip", core::sonames::mock_hip_6}};

constexpr const char* reinstall =
    "rebuild or reinstall gpumock; ldd on the files of its fakes' folder shows what they lack";

const char* remedy_for(std::string_view failure_of_fake) {
  return failure_of_fake.find("gave no answer") == std::string_view::npos ? reinstall
                                                                          : "raise --timeout";
}

bool is_gpumocks(const std::string& item) {
  return item == core::sonames::cuda_preload || is_in_fakes_folder(item);
}

// As they would be had `gpumock env` or `gpumock run` not set them.
Variables without_gpumock(Variables variables) {
  for (const std::string name : selecting_variables) {
    if (!variables.contains(name)) continue;
    const std::string separator = name == "ZE_ENABLE_ALT_DRIVERS" ? "," : ":";
    std::vector<std::string> items = core::split(variables[name], separator[0]);
    if (std::erase_if(items, is_gpumocks) == 0) continue;
    variables[name] = core::join(items, separator);
    if (items.empty()) variables.erase(name);
  }
  return variables;
}

std::string library_and_version(const ProbeAnswers& answers) {
  const std::string version = answers.first("version");
  return answers.first("library") + (version.empty() ? "" : " (" + version + ")");
}

// "libpocl.so.2", then a line for each device, or else why there is none.
void print_findings(const char* label, const CheckedApi& api, const ProbeAnswers& answers) {
  std::vector<std::string> lines;
  for (const auto& [key, value] : answers.lines) {
    if (key == "library" && !api.loader_remedy) lines.push_back(library_and_version(answers));
    if (key == "driver" && std::ranges::count(lines, value) == 0) lines.push_back(value);
    if (key == "device") lines.push_back("  " + value);
    if (key == "absent") lines.push_back(lines.empty() ? value : "  " + value);
  }
  for (const std::string& line : lines) Checkup::fact(std::exchange(label, ""), line);
}

void check_real_side(Checkup& checkup, const CheckedApi& api, const ProbeAnswers& real) {
  print_findings("without gpumock", api, real);
  for (const std::string& unloadable : real.all("unloadable")) {
    checkup.warning(
        unloadable,
        "correct the name, reinstall that driver, or do without: the fakes do not need it");
  }
  if (real.failure.empty()) return;
  checkup.warning("this machine's own driver " + real.failure,
                  "repair or remove it, or raise --timeout; the fakes do not need it");
}

void check_compiler(Checkup& checkup, const ProbeAnswers& fake) {
  if (!fake.all("no-compiler").empty()) {
    return Checkup::fact("OpenCL C", "the profile's device has no compiler");
  }
  const std::string error = fake.first("build-error");
  if (error.empty()) return Checkup::ok("OpenCL C compiles");
  checkup.problem("clBuildProgram fails: " + error,
                  "install libclang-cpp15, libclang-common-15-dev, libclc-15 and llvm-spirv-15");
}

void check_fake_side(Checkup& checkup, const CheckedApi& api, const ProbeAnswers& fake,
                     const Variables& variables) {
  print_findings("with gpumock", api, fake);
  for (const std::string& file : fake.all(api.loader_remedy ? "driver" : "library")) {
    if (is_in_fakes_folder(file)) continue;
    return checkup.problem(file + " is loaded, and is not the fake",
                           "take it out of LD_PRELOAD and /etc/ld.so.preload");
  }
  const bool lacks_driver = fake.absence.find("cudaErrorInsufficientDriver") != std::string::npos;
  if (lacks_driver && variables.contains("GPUMOCK_PROFILE")) {
    return checkup.warning("the profile's driver is too old for the fake CUDA 13 runtime",
                           "give the profile a cuda.driver_version of at least 13000");
  }
  // The fake CUDA runtime loads on another libcuda.so.1, but cannot use it.
  if (const Variables own = without_gpumock(variables);
      lacks_driver && own.contains("LD_PRELOAD")) {
    return checkup.problem(
        fmt::format("LD_PRELOAD={} keeps the fakes from working", own.at("LD_PRELOAD")),
        "take the drivers out of LD_PRELOAD");
  }
  if (!fake.failure.empty()) {
    return checkup.problem("the fake " + fake.failure, remedy_for(fake.failure));
  }
  if (!fake.absence.empty()) {
    return checkup.problem(
        "programs do not reach the fake",
        api.loader_remedy && !fake.first("library").empty()
            ? fmt::format("put another loader on LD_LIBRARY_PATH: {}", api.loader_remedy)
            : reinstall);
  }
  Checkup::ok("the fake works");
  if (api.name == std::string_view("opencl")) check_compiler(checkup, fake);
}

void explain_missing_loader(Checkup& checkup, const CheckedApi& api, const std::string& absence) {
  const bool is_damaged = absence.find("cannot be loaded") != std::string::npos;
  checkup.warning(
      fmt::format("{}, so {} programs cannot start, unless they bring one", absence, api.title),
      fmt::format(
          "{}{}",
          is_damaged
              ? "remove that file, or its folder from LD_LIBRARY_PATH; if that leaves none,\n"
              : "",
          api.loader_remedy));
}

void check_api(Checkup& checkup, const CheckedApi& api, const Variables& given,
               const Selection& selection) {
  Checkup::begin(api.title);
  if (core::fake_driver(api.fake).empty()) {
    return Checkup::fact("with gpumock", fmt::format("this build has no {}", api.fake));
  }
  const auto ask = [&](const char* task, const Variables& variables) {
    return ask_probe({task, api.name}, variables, checkup.seconds());
  };
  const ProbeAnswers real = ask("describe", without_gpumock(given));
  const ProbeAnswers fake =
      selection.failure.empty() ? ask("exercise", selection.variables) : ProbeAnswers{};
  if (api.loader_remedy) {
    // A driver that crashes may have kept the loader from giving its version.
    const ProbeAnswers& fuller = fake.first("version").empty() ? real : fake;
    if (!fuller.first("library").empty()) {
      Checkup::fact("loader", library_and_version(fuller));
    } else if (!fuller.absence.empty()) {
      return explain_missing_loader(checkup, api, fuller.absence);
    }
  }
  check_real_side(checkup, api, real);
  if (selection.failure.empty()) check_fake_side(checkup, api, fake, given);
}

void check_unwinder(Checkup& checkup) {
  Checkup::begin("Stacks");
  void* library = dlopen("libunwind.so.8", RTLD_LAZY | RTLD_LOCAL);
  link_map* map = nullptr;
  if (library && dlsym(library, "unw_backtrace") && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0) {
    return Checkup::ok(fmt::format("they are captured with {}", map->l_name));
  }
  checkup.warning("there is no usable libunwind.so.8, so glibc's much slower unwinder is used",
                  "install libunwind8 (Debian, Ubuntu) or libunwind (Fedora, conda)");
}

}  // namespace

void check_drivers(Checkup& checkup, const Variables& given) {
  if (const std::string lack = lack_of_probe(); !lack.empty()) {
    Checkup::begin("Fakes");
    return checkup.problem(lack, "rebuild or reinstall gpumock");
  }
  const Selection selection(checkup, given);
  if (!selection.failure.empty()) {
    Checkup::begin("Fakes");
    checkup.problem(selection.failure, remedy_for(selection.failure));
  }
  for (const CheckedApi& api : checked_apis) check_api(checkup, api, given, selection);
  check_unwinder(checkup);
}

}  // namespace gpumock::cli
