// What the libraries say of themselves.
#include <array>

#include "core/calls/exports.hpp"
#include "core/calls/result_texts.hpp"
#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/api/statuses.hpp"

namespace gpumock::cublas {
namespace {

// clang-format off
constexpr core::ResultText statuses[] = {
    RESULT(CUBLAS_STATUS_SUCCESS, "success")
    RESULT(CUBLAS_STATUS_NOT_INITIALIZED, "the library was not initialized")
    RESULT(CUBLAS_STATUS_ALLOC_FAILED, "the resource allocation failed")
    RESULT(CUBLAS_STATUS_INVALID_VALUE,
           "an unsupported value or parameter was passed to the function")
    RESULT(CUBLAS_STATUS_ARCH_MISMATCH,
           "the function requires an architectural feature absent from the device")
    RESULT(CUBLAS_STATUS_MAPPING_ERROR, "an access to GPU memory space failed")
    RESULT(CUBLAS_STATUS_EXECUTION_FAILED, "the function failed to launch on the GPU")
    RESULT(CUBLAS_STATUS_INTERNAL_ERROR, "an internal operation failed")
    RESULT(CUBLAS_STATUS_NOT_SUPPORTED, "the requested functionality is not supported")
    RESULT(CUBLAS_STATUS_LICENSE_ERROR, "the license check failed")};
// clang-format on

const core::ResultText& find_status(int code) {
  static constexpr core::ResultText unknown{0, "unrecognized status", "unrecognized status"};
  return text_of(statuses, code, unknown);
}

// Major, minor and patch: those of the library that came with the called symbol's CUDA.
std::array<int, 3> library_version() {
  return core::called_symbol.version / 1000 == 12 ? std::array{12, 8, 4} : std::array{13, 1, 0};
}

}  // namespace

std::span<const core::NamedCode> status_codes() {
  static constexpr auto codes = named_codes(statuses);
  return codes;
}

Result<const char*> get_status_name(int status) { return find_status(status).name; }

Result<const char*> get_status_string(int status) { return find_status(status).description; }

Result<std::size_t> get_cudart_version() {
  return static_cast<std::size_t>(core::called_symbol.version);
}

Result<std::size_t> get_version_number() {
  const auto [major, minor, patch] = library_version();
  return static_cast<std::size_t>(major * 10000 + minor * 100 + patch);
}

Result<> get_version(cublasHandle_t /*handle*/, int* version) {
  return give(version, static_cast<int>(TRY(get_version_number())));
}

Result<> get_property(int type, int* value) {
  REQUIRE_VALUE(type >= MAJOR_VERSION && type <= PATCH_LEVEL, "type is {}", type);
  return give(value, library_version()[type]);
}

}  // namespace gpumock::cublas
