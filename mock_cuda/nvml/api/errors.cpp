#include "mock_cuda/nvml/api/errors.hpp"

#include "core/calls/result_texts.hpp"
#include "mock_cuda/nvml/abi/entry_points.hpp"

namespace gpumock::nvml {
namespace {

// clang-format off
constexpr core::ResultText errors[] = {
    RESULT(NVML_SUCCESS, "Success")
    RESULT(NVML_ERROR_UNINITIALIZED, "Uninitialized")
    RESULT(NVML_ERROR_INVALID_ARGUMENT, "Invalid Argument")
    RESULT(NVML_ERROR_NOT_SUPPORTED, "Not Supported")
    RESULT(NVML_ERROR_NO_PERMISSION, "Insufficient Permissions")
    RESULT(NVML_ERROR_ALREADY_INITIALIZED, "Already Initialized")
    RESULT(NVML_ERROR_NOT_FOUND, "Not Found")
    RESULT(NVML_ERROR_INSUFFICIENT_SIZE, "Insufficient Size")
    RESULT(NVML_ERROR_INSUFFICIENT_POWER, "Insufficient External Power")
    RESULT(NVML_ERROR_DRIVER_NOT_LOADED, "Driver Not Loaded")
    RESULT(NVML_ERROR_TIMEOUT, "Timeout")
    RESULT(NVML_ERROR_IRQ_ISSUE, "Interrupt Request Issue")
    RESULT(NVML_ERROR_LIBRARY_NOT_FOUND, "NVML Shared Library Not Found")
    RESULT(NVML_ERROR_FUNCTION_NOT_FOUND, "Function Not Found")
    RESULT(NVML_ERROR_CORRUPTED_INFOROM, "Corrupted infoROM")
    RESULT(NVML_ERROR_GPU_IS_LOST, "GPU is lost")
    RESULT(NVML_ERROR_RESET_REQUIRED, "GPU requires reset")
    RESULT(NVML_ERROR_OPERATING_SYSTEM, "GPU access blocked by the operating system")
    RESULT(NVML_ERROR_LIB_RM_VERSION_MISMATCH, "Driver/library version mismatch")
    RESULT(NVML_ERROR_IN_USE, "In use by another client")
    RESULT(NVML_ERROR_MEMORY, "Insufficient Memory")
    RESULT(NVML_ERROR_NO_DATA, "No data")
    RESULT(NVML_ERROR_VGPU_ECC_NOT_SUPPORTED, "vGPU ECC not supported")
    RESULT(NVML_ERROR_INSUFFICIENT_RESOURCES, "Insufficient Resources")
    RESULT(NVML_ERROR_FREQ_NOT_SUPPORTED, "Invalid Frequency")
    RESULT(NVML_ERROR_ARGUMENT_VERSION_MISMATCH, "Argument version mismatch")
    RESULT(NVML_ERROR_DEPRECATED, "Requested functionality has been deprecated")
    RESULT(NVML_ERROR_NOT_READY, "System is not in ready state")
    RESULT(NVML_ERROR_GPU_NOT_FOUND, "No supported GPUs were found")
    RESULT(NVML_ERROR_INVALID_STATE, "Resource not in correct state to perform requested operation")
    RESULT(NVML_ERROR_RESET_TYPE_NOT_SUPPORTED, "Reset type is not supported for given device")
    RESULT(NVML_ERROR_UNKNOWN, "Unknown Error")
};
// clang-format on

}  // namespace

std::span<const core::NamedCode> return_codes() {
  static constexpr auto codes = named_codes(errors);
  return codes;
}

Result<const char*> error_string(nvmlReturn_t result) {
  // The last one is for any other code too.
  return text_of(errors, result, *std::rbegin(errors)).description;
}

}  // namespace gpumock::nvml
