// Whether a program will reach the fakes, and get useful reports. None of its code is run.
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "cli/captured_process.hpp"
#include "cli/doctor/checkup.hpp"
#include "cli/doctor/program_file.hpp"
#include "cli/probing.hpp"
#include "cli/static_cudart.hpp"
#include "core/os/libraries.hpp"
#include "core/process/linked_drivers.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

using device_code::StaticRuntime;

// Each library's name, and its path; empty if it is not found.
using Dependencies = std::map<std::string, std::string>;

// As ldd does: the system's dynamic linker lists them, and stops before any code runs.
Dependencies dependencies_of(const std::string& program, const std::string& linker,
                             Variables variables, double seconds) {
  variables["LD_TRACE_LOADED_OBJECTS"] = "1";
  const Captured listing =
      run_captured({linker, std::filesystem::canonical(program)}, variables, seconds);
  Dependencies dependencies;
  for (const std::string& line : core::split(listing.out, '\n')) {
    const std::string entry = line.substr(0, line.rfind(" (0x"));
    constexpr std::string_view arrow = " => ";
    if (const std::size_t at = entry.find(arrow); at != std::string::npos) {
      const std::string path = entry.substr(at + arrow.size());
      dependencies[entry.substr(0, at)] = path == "not found" ? "" : path;
    } else if (entry.starts_with('/')) {
      dependencies[std::string(core::base_name(entry))] = entry;
    }
  }
  return dependencies;
}

bool is_linked_driver(std::string_view name) {
  // Python's wheels rename their copies to libcudart-1a2b3c.so.12 and the like.
  return name.starts_with("libcuda.so") || name.starts_with("libcudart") ||
         name.starts_with("libamdhip64");
}

class ProgramCheck {
 public:
  ProgramCheck(Checkup& checkup, const Variables& given, const std::string& path)
      : checkup_(checkup), given_(given), path_(path) {}

  void run() {
    const std::optional<ProgramFile> file = read_program_file(path_);
    const std::optional<ProgramFile> own = read_program_file("/proc/self/exe");
    if (!file || !own || file->machine != own->machine) return explain_other_file();
    if (!file->is_dynamic) {
      return checkup_.problem("it is linked statically, so no fake can take a driver's place",
                              "link it without -static");
    }
    check_permissions(*file);
    check_libraries(own->interpreter, check_own_cudart());
    check_sanitizer(file->sanitizer);
    if (file->has_source_lines) return Checkup::ok("it has debug information for source lines");
    checkup_.warning("it has no debug information, so reports will have no source lines",
                     "compile it with -g, or at least -g1, and do not strip it");
  }

 private:
  void explain_other_file() {
    std::string start(2, '\0');
    if (!std::ifstream(path_).read(start.data(), 2) && access(path_.c_str(), R_OK) != 0) {
      return checkup_.warning("it cannot be read, so it was not checked", "chmod +r " + path_);
    }
    if (start == "#!") {
      return Checkup::fact("script", "gpumock runs it; to check more, name the program it starts");
    }
    checkup_.problem("it is no 64-bit program for this processor, so it cannot load the fakes",
                     "name the executable itself, built for this machine");
  }

  // Returns whether it has one.
  bool check_own_cudart() {
    const StaticRuntime runtime = static_cudart_in(path_);
    if (runtime == StaticRuntime::redirectable) {
      Checkup::ok("it has NVIDIA's CUDA runtime linked in, which gpumock redirects");
    } else if (runtime != StaticRuntime::none) {
      checkup_.problem(fmt::format("it {}", why_not_redirected(runtime)),
                       remedy_for(runtime, path_));
    }
    return runtime != StaticRuntime::none;
  }

  void check_permissions(const ProgramFile& file) {
    struct stat status {};
    stat(path_.c_str(), &status);
    if (((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
        ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid())) {
      checkup_.problem("it is set-user-ID or set-group-ID, so it ignores gpumock's variables",
                       "run a copy without those bits");
    }
    if (!file.interpreter.empty() && access(path_.c_str(), X_OK) != 0) {
      checkup_.problem("it is not executable", "chmod +x " + path_);
    }
  }

  void check_libraries(const std::string& linker, bool has_own_cudart) {
    const Selection for_any_program(checkup_, given_);
    const Selection for_this_program(checkup_, given_, path_);
    if (!for_this_program.failure.empty()) return;
    const auto list = [&](const Selection& selection) {
      return dependencies_of(path_, linker, selection.variables, checkup_.seconds());
    };
    const Dependencies under_run = list(for_this_program);
    Dependencies as_a_child = list(for_any_program);
    bool has_api = has_own_cudart;
    for (const auto& [name, path] : under_run) {
      has_api = has_api || is_linked_driver(name) || core::is_loader(name);
      if (name.starts_with("libcudart") && !path.empty() && !is_in_fakes_folder(path) &&
          static_cudart_in(path) == StaticRuntime::redirectable) {
        check_cudart_inside(path);
      } else if (is_linked_driver(name)) {
        check_driver(name, path, as_a_child[name]);
      } else {
        check_library(name, path);
      }
    }
    if (!has_api) Checkup::fact("links", "no GPU library, though it may open one as it runs");
  }

  void check_library(const std::string& name, const std::string& path) {
    if (path.empty()) {
      checkup_.problem(fmt::format("it needs {}, which is not found", name),
                       "install that library, or add its folder to LD_LIBRARY_PATH");
    } else if (core::is_loader(name)) {
      Checkup::fact("links", path);
    } else if (!is_in_fakes_folder(path)) {
      check_cudart_inside(path);
    }
  }

  void check_cudart_inside(const std::string& library) {
    const StaticRuntime runtime = static_cudart_in(library);
    if (runtime == StaticRuntime::redirectable) {
      Checkup::ok(library + " has NVIDIA's CUDA runtime, which gpumock redirects");
    } else if (runtime != StaticRuntime::none) {
      checkup_.warning(
          fmt::format("{} {}, so calls into it will fail", library, why_not_redirected(runtime)),
          remedy_for(runtime, library));
    }
  }

  void check_driver(const std::string& name, const std::string& path,
                    const std::string& path_as_a_child) {
    constexpr const char* use_runpath =
        "link with -Wl,--enable-new-dtags, which makes a DT_RUNPATH of it, or set LD_PRELOAD=";
    const std::string fake = core::fake_driver(name);
    if (fake.empty()) {
      checkup_.problem(fmt::format("it needs {}, and this gpumock has no fake of that name", name),
                       name.starts_with("libamdhip64")
                           ? "build it with HIP 5 or 6, and gpumock with HIP's headers"
                           : "build it with CUDA 12 or 13, and gpumock with CUDA's headers");
    } else if (!is_in_fakes_folder(path)) {
      checkup_.problem(
          fmt::format("it gets {}, since a library's DT_RPATH or LD_PRELOAD beats the fakes", path),
          use_runpath + fake);
    } else if (!path_as_a_child.empty() && !is_in_fakes_folder(path_as_a_child) &&
               static_cudart_in(path_as_a_child) != StaticRuntime::redirectable) {
      checkup_.warning(fmt::format("its DT_RPATH leads to {}, which it gets if a script starts it; "
                                   "gpumock run corrects that only for the command itself",
                                   path_as_a_child),
                       use_runpath + fake);
    } else {
      Checkup::ok("it gets the fake " + name);
    }
  }

  void check_sanitizer(const std::string& sanitizer) {
    if (sanitizer == "MemorySanitizer") {
      checkup_.warning("MemorySanitizer will take what the fakes write for uninitialised",
                       "use AddressSanitizer or ThreadSanitizer with gpumock");
    } else if (!sanitizer.empty()) {
      Checkup::ok(fmt::format("it has {}, which runs on the fakes", sanitizer));
    }
  }

  Checkup& checkup_;
  const Variables& given_;
  const std::string& path_;
};

}  // namespace

void check_program(Checkup& checkup, const Variables& given, const std::string& path) {
  Checkup::begin("Program " + path);
  ProgramCheck(checkup, given, path).run();
}

}  // namespace gpumock::cli
