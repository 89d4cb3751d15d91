#include "core/process/icd_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/os/libraries.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr const char* icd_vendors_variable = "OCL_ICD_VENDORS";
constexpr const char* icd_filenames_variable = "OCL_ICD_FILENAMES";

// Only a build has it, and it holds an absolute path.
std::string built_icd_folder() { return fakes_folder() + "/vendors/"; }

bool names_library(const std::string& icd_file, const std::string& library) {
  std::string named;
  std::error_code error;
  return std::getline(std::ifstream(icd_file), named) &&
         std::filesystem::equivalent(named, library, error);
}

bool icd_variable_is(const char* name, const std::string& expected) {
  const char* value = std::getenv(name);
  return value && value == expected;
}

}  // namespace

IcdFolder::IcdFolder(const std::vector<std::string>& libraries) {
  if (libraries.size() == 1) {
    if (names_library(built_icd_folder() + "gpumock.icd", libraries[0])) {
      folder_ = built_icd_folder();
    } else {
      library_ = libraries[0];
    }
    return;
  }

  const char* parent = std::getenv("TMPDIR");
  folder_ = fmt::format("{}/gpumock-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
  if (!mkdtemp(folder_.data())) {
    throw InputError(fmt::format("cannot make {}: {}", folder_, std::strerror(errno)));
  }
  // Some releases of Khronos's loader put no separator before a file's name.
  folder_ += '/';
  is_temporary_ = true;
  start_remover();
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    if (!(std::ofstream(fmt::format("{}{}.icd", folder_, i)) << libraries[i] << std::endl)) {
      remove_if_temporary();
      throw InputError(fmt::format("cannot write into {}", folder_));
    }
  }
}

// A shell in a session of its own waits for the end of its input, which also comes if this process
// is killed, or if a driver crashes it.
void IcdFolder::start_remover() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const char* words[] = {"sh", "-c", R"(read -r _; command -p rm -rf "$0")", folder_.c_str(),
                         nullptr};
  char* no_variables[] = {nullptr};
  if (posix_spawn(&remover_, "/bin/sh", &actions, &attributes, const_cast<char**>(words),
                  no_variables) != 0) {
    remover_ = 0;
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  remover_input_ = ends[1];
}

void IcdFolder::remove_if_temporary() {
  if (!is_temporary_) return;
  std::error_code error;
  std::filesystem::remove_all(folder_, error);
  if (remover_ != 0) {
    kill(remover_, SIGKILL);
    while (waitpid(remover_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  if (remover_input_ >= 0) close(remover_input_);
}

void IcdFolder::select() const {
  if (library_.empty()) {
    setenv(icd_vendors_variable, folder_.c_str(), 1);
    // Khronos's loader would load these as well.
    unsetenv(icd_filenames_variable);
  } else {
    // ocl-icd takes a library in the first, and ignores the second. Khronos's loader loads the
    // second, and for want of a folder in the first, nothing else.
    setenv(icd_vendors_variable, library_.c_str(), 1);
    setenv(icd_filenames_variable, library_.c_str(), 1);
  }
  // To sort, ocl-icd asks for devices, and those calls would count as the application's.
  setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
  // It indexes the machine's own platforms.
  unsetenv("OCL_ICD_DEFAULT_PLATFORM");
}

bool is_fake_opencl_selected_by_path() {
  return icd_variable_is(icd_vendors_variable, fake_opencl_path()) &&
         icd_variable_is(icd_filenames_variable, fake_opencl_path());
}

void deselect_fake_opencl() {
  if (is_fake_opencl_selected_by_path()) unsetenv(icd_filenames_variable);
  if (icd_variable_is(icd_vendors_variable, fake_opencl_path()) ||
      icd_variable_is(icd_vendors_variable, built_icd_folder())) {
    unsetenv(icd_vendors_variable);
  }
}

}  // namespace gpumock::core
