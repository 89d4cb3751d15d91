#include "mock_cuda/nvml/api/errors.hpp"

#include <algorithm>
#include <array>

#include "mock_cuda/nvml/abi/entry_points.hpp"

namespace gpumock::nvml {
namespace {

struct Error {
  core::NamedCode code;
  const char* text;
};

#define ERROR(name, text) \
  { {#name, name}, text }
constexpr Error errors[] = {
    ERROR(NVML_SUCCESS, "Success"),
    ERROR(NVML_ERROR_UNINITIALIZED, "Uninitialized"),
    ERROR(NVML_ERROR_INVALID_ARGUMENT, "Invalid Argument"),
    ERROR(NVML_ERROR_NOT_SUPPORTED, "Not Supported"),
    ERROR(NVML_ERROR_NO_PERMISSION, "Insufficient Permissions"),
    ERROR(NVML_ERROR_ALREADY_INITIALIZED, "Already Initialized"),
    ERROR(NVML_ERROR_NOT_FOUND, "Not Found"),
    ERROR(NVML_ERROR_INSUFFICIENT_SIZE, "Insufficient Size"),
    ERROR(NVML_ERROR_INSUFFICIENT_POWER, "Insufficient External Power"),
    ERROR(NVML_ERROR_DRIVER_NOT_LOADED, "Driver Not Loaded"),
    ERROR(NVML_ERROR_TIMEOUT, "Timeout"),
    ERROR(NVML_ERROR_IRQ_ISSUE, "Interrupt Request Issue"),
    ERROR(NVML_ERROR_LIBRARY_NOT_FOUND, "NVML Shared Library Not Found"),
    ERROR(NVML_ERROR_FUNCTION_NOT_FOUND, "Function Not Found"),
    ERROR(NVML_ERROR_CORRUPTED_INFOROM, "Corrupted infoROM"),
    ERROR(NVML_ERROR_GPU_IS_LOST, "GPU is lost"),
    ERROR(NVML_ERROR_RESET_REQUIRED, "GPU requires reset"),
    ERROR(NVML_ERROR_OPERATING_SYSTEM, "GPU access blocked by the operating system"),
    ERROR(NVML_ERROR_LIB_RM_VERSION_MISMATCH, "Driver/library version mismatch"),
    ERROR(NVML_ERROR_IN_USE, "In use by another client"),
    ERROR(NVML_ERROR_MEMORY, "Insufficient Memory"),
    ERROR(NVML_ERROR_NO_DATA, "No data"),
    ERROR(NVML_ERROR_VGPU_ECC_NOT_SUPPORTED, "vGPU ECC not supported"),
    ERROR(NVML_ERROR_INSUFFICIENT_RESOURCES, "Insufficient Resources"),
    ERROR(NVML_ERROR_FREQ_NOT_SUPPORTED, "Invalid Frequency"),
    ERROR(NVML_ERROR_ARGUMENT_VERSION_MISMATCH, "Argument version mismatch"),
    ERROR(NVML_ERROR_DEPRECATED, "Requested functionality has been deprecated"),
    ERROR(NVML_ERROR_NOT_READY, "System is not in ready state"),
    ERROR(NVML_ERROR_GPU_NOT_FOUND, "No supported GPUs were found"),
    ERROR(NVML_ERROR_INVALID_STATE, "Resource not in correct state to perform requested operation"),
    ERROR(NVML_ERROR_RESET_TYPE_NOT_SUPPORTED, "Reset type is not supported for given device"),
    ERROR(NVML_ERROR_UNKNOWN, "Unknown Error"),
};
#undef ERROR

}  // namespace

std::span<const core::NamedCode> return_codes() {
  static constexpr auto codes = [] {
    std::array<core::NamedCode, std::size(errors)> all{};
    std::ranges::transform(errors, all.begin(), &Error::code);
    return all;
  }();
  return codes;
}

Result<const char*> error_string(nvmlReturn_t result) {
  // The last one is for any other code too.
  return std::ranges::find(errors, std::end(errors) - 1, core::Code{result},
                           [](const Error& error) { return error.code.code; })
      ->text;
}

}  // namespace gpumock::nvml
