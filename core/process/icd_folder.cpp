#include "core/process/icd_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/process/libraries.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

bool names_library(const std::string& icd_file, const std::string& library) {
  std::string named;
  std::error_code error;
  return std::getline(std::ifstream(icd_file), named) &&
         std::filesystem::equivalent(named, library, error);
}

}  // namespace

IcdFolder::IcdFolder(const std::vector<std::string>& libraries)
    : path_(fakes_folder() + "/vendors") {
  if (libraries.size() == 1 && names_library(path_ + "/gpumock.icd", libraries[0])) return;

  const char* parent = std::getenv("TMPDIR");
  path_ = fmt::format("{}/gpumock-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
  if (!mkdtemp(path_.data())) {
    throw InputError(fmt::format("cannot make {}: {}", path_, std::strerror(errno)));
  }
  for (const std::string& library : libraries) {
    temporary_files_.push_back(fmt::format("{}/{}.icd", path_, temporary_files_.size()));
    if (!(std::ofstream(temporary_files_.back()) << library << std::endl)) {
      remove_if_temporary();
      throw InputError(fmt::format("cannot write into {}", path_));
    }
  }
}

void IcdFolder::remove_if_temporary() {
  if (getpid() != owner_) return;
  for (const std::string& file : temporary_files_) unlink(file.c_str());
  if (is_temporary()) rmdir(path_.c_str());
}

void IcdFolder::select() const {
  // Some releases of Khronos's loader put no separator before a file's name.
  setenv("OCL_ICD_VENDORS", (path_ + '/').c_str(), 1);
  // Khronos's loader would load these as well.
  unsetenv("OCL_ICD_FILENAMES");
  // To sort, ocl-icd asks for devices, and those calls would count as the application's.
  setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
  // It indexes the machine's own platforms.
  unsetenv("OCL_ICD_DEFAULT_PLATFORM");
}

}  // namespace gpumock::core
