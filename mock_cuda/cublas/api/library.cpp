// What the libraries say of themselves.
#include <algorithm>
#include <array>

#include "core/calls/exports.hpp"
#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/api/statuses.hpp"

namespace gpumock::cublas {
namespace {

struct Status {
  core::NamedCode code;
  const char* text;
};

#define STATUS(name, text) \
  { {#name, name}, text }
constexpr Status statuses[] = {
    STATUS(CUBLAS_STATUS_SUCCESS, "success"),
    STATUS(CUBLAS_STATUS_NOT_INITIALIZED, "the library was not initialized"),
    STATUS(CUBLAS_STATUS_ALLOC_FAILED, "the resource allocation failed"),
    STATUS(CUBLAS_STATUS_INVALID_VALUE,
           "an unsupported value or parameter was passed to the function"),
    STATUS(CUBLAS_STATUS_ARCH_MISMATCH,
           "the function requires an architectural feature absent from the device"),
    STATUS(CUBLAS_STATUS_MAPPING_ERROR, "an access to GPU memory space failed"),
    STATUS(CUBLAS_STATUS_EXECUTION_FAILED, "the function failed to launch on the GPU"),
    STATUS(CUBLAS_STATUS_INTERNAL_ERROR, "an internal operation failed"),
    STATUS(CUBLAS_STATUS_NOT_SUPPORTED, "the requested functionality is not supported"),
    STATUS(CUBLAS_STATUS_LICENSE_ERROR, "the license check failed")};
#undef STATUS

Status find_status(int code) {
  const auto* found =
      std::ranges::find(statuses, code, [](const Status& status) { return status.code.code; });
  return found == std::end(statuses) ? Status{{"unrecognized status"}, "unrecognized status"}
                                     : *found;
}

// Major, minor and patch: those of the library that came with the called symbol's CUDA.
std::array<int, 3> library_version() {
  return core::called_symbol.version / 1000 == 12 ? std::array{12, 8, 4} : std::array{13, 1, 0};
}

}  // namespace

std::span<const core::NamedCode> status_codes() {
  static constexpr auto codes = [] {
    std::array<core::NamedCode, std::size(statuses)> all{};
    std::ranges::transform(statuses, all.begin(), &Status::code);
    return all;
  }();
  return codes;
}

Result<const char*> get_status_name(int status) { return find_status(status).code.name.data(); }

Result<const char*> get_status_string(int status) { return find_status(status).text; }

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
