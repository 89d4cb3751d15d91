#include "mock_cuda/nvml/api/system.hpp"

#include <fstream>

#include "core/os/libraries.hpp"
#include "mock_cuda/nvml/abi/entry_points.hpp"

namespace gpumock::nvml {
namespace {

unsigned initialisations = 0;

Result<> require_fake_driver() {
  // A program that was linked against the fake must not pass for one that ran on hardware.
  if (&gpumock_cuda_for_libraries == nullptr || core::wants_real_drivers())
    return Failure{NVML_ERROR_DRIVER_NOT_LOADED};
  return {};
}

}  // namespace

Result<> require_initialised() {
  return initialisations > 0 ? Result<>{} : Failure{NVML_ERROR_UNINITIALIZED};
}

Result<> init() {
  TRY(require_fake_driver());
  ++initialisations;
  return {};
}

// The flags say what to do about devices that are missing or broken.
Result<> init_with_flags(unsigned /*flags*/) { return init(); }

Result<> shut_down() {
  --initialisations;
  return {};
}

Result<> get_driver_version(char* version, unsigned length) {
  return give_text(version, length, profile().driver_release);
}

Result<> get_nvml_version(char* version, unsigned length) {
  TRY(require_fake_driver());
  return give_text(version, length,
                   fmt::format("{}.{}", profile().driver_version / 1000, profile().driver_release));
}

Result<> get_cuda_version(int* version) { return give(version, profile().driver_version); }

Result<> get_process_name(unsigned process, char* name, unsigned length) {
  REQUIRE(length > 0, NVML_ERROR_INVALID_ARGUMENT, "length is 0");
  std::ifstream command_line(fmt::format("/proc/{}/cmdline", process));
  std::string program;
  if (!std::getline(command_line, program, '\0')) return Failure{NVML_ERROR_NOT_FOUND};
  return give_text(name, length, program.substr(0, length - 1));
}

}  // namespace gpumock::nvml
