#include "core/process/opencl_drivers.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/os/libraries.hpp"
#include "core/process/temporary_folder.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// ocl-icd takes a folder or one library in the first, and ignores the second. Khronos's loader
// loads the second's libraries in order, and then those of a folder in the first that it does not
// have.
constexpr const char* icd_vendors_variable = "OCL_ICD_VENDORS";
constexpr const char* icd_filenames_variable = "OCL_ICD_FILENAMES";

// Only a build has it, and it holds an absolute path.
std::string built_icd_folder() { return fakes_folder() + "/vendors/"; }

bool built_folder_names(const std::string& library) {
  std::string named;
  std::error_code error;
  return std::getline(std::ifstream(built_icd_folder() + "gpumock.icd"), named) &&
         std::filesystem::equivalent(named, library, error);
}

// ocl-icd loads the files as readdir lists them, whatever their names, so they are made first and
// filled in that order.
std::string make_icd_folder(const std::vector<std::string>& libraries) {
  const std::string folder = make_temporary_folder();
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    const std::ofstream file(fmt::format("{}{}.icd", folder, i));
  }
  const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    if (i >= files.size() || !(std::ofstream(files[i]) << libraries[i] << std::endl)) {
      throw InputError(fmt::format("cannot write into {}", folder));
    }
  }
  return folder;
}

// As select_icds() leaves it where there is no built folder, maybe in a parent process.
bool is_fake_selected_by_path() {
  return variable_text(icd_vendors_variable) == fake_opencl_path() &&
         variable_text(icd_filenames_variable) == fake_opencl_path();
}

}  // namespace

void select_icds(const std::vector<std::string>& libraries) {
  if (libraries.size() == 1 && built_folder_names(libraries[0])) {
    setenv(icd_vendors_variable, built_icd_folder().c_str(), 1);
    unsetenv(icd_filenames_variable);
  } else {
    const std::string vendors = libraries.size() == 1 ? libraries[0] : make_icd_folder(libraries);
    setenv(icd_vendors_variable, vendors.c_str(), 1);
    setenv(icd_filenames_variable, join(libraries, ":").c_str(), 1);
  }
  // ocl-icd would put GPUs first, and its calls to find them would count as the application's.
  setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
  // It indexes the machine's own platforms.
  unsetenv("OCL_ICD_DEFAULT_PLATFORM");
}

void deselect_fake_opencl() {
  if (is_fake_selected_by_path()) unsetenv(icd_filenames_variable);
  const std::string vendors = variable_text(icd_vendors_variable);
  if (vendors == fake_opencl_path() || vendors == built_icd_folder())
    unsetenv(icd_vendors_variable);
}

std::vector<std::string> named_icds() {
  if (is_fake_selected_by_path()) return {};
  std::vector<std::string> libraries = split(variable_text(icd_filenames_variable), ':');
  for (std::string& library : libraries) {
    if (base_name(library) == base_name(fake_opencl_path())) library = fake_opencl_path();
  }
  return libraries;
}

}  // namespace gpumock::core
