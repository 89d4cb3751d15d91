// Builds the entry points of both libraries from their tables.
#include "mock_cuda/cublas/abi/boundaries.hpp"

#include "core/calls/boundary.hpp"
#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/api/statuses.hpp"

namespace gpumock::cublas {
namespace {

constexpr core::FaultCodes fault_codes{.resources = CUBLAS_STATUS_ALLOC_FAILED,
                                       .launch = CUBLAS_STATUS_EXECUTION_FAILED,
                                       .execution = CUBLAS_STATUS_MAPPING_ERROR};

template <typename R, auto... first>
struct AsGiven : core::PlainConvention<cublasStatus_t, R> {
  template <typename Function, typename... Arguments>
  static auto invoke(Function body, Arguments... arguments) {
    return body(first..., arguments...);
  }
};

template <typename R, auto... first>
struct OnHandle : core::PlainConvention<cublasStatus_t, R> {
  template <typename Function, typename... Arguments>
  static Result<> invoke(Function body, cublasHandle_t handle, Arguments... arguments) {
    return body(TRY(lookup_blas(handle)), first..., arguments...);
  }
};

constexpr const char* one_function = "this function";
constexpr const char* multi_gpu_api = "cuBLASXt";
constexpr const char* legacy_api = "the legacy API of cublas.h, but only that of cublas_v2.h";

cublasStatus_t refuse(core::EntryPoint& entry, const char* what) {
  core::Call call(entry, nullptr);
  const core::Code fault = call.injected_fault();
  call.set_code(fault != 0 ? fault : core::unsupported(CUBLAS_STATUS_NOT_SUPPORTED, what).code);
  return static_cast<cublasStatus_t>(call.code());
}

namespace blas {
#define TABLE "mock_cuda/cublas/abi/blas.def"
#include "mock_cuda/cublas/abi/generate_boundaries.def"
#undef TABLE
}  // namespace blas

namespace lt {
#define TABLE "mock_cuda/cublas/abi/lt.def"
#include "mock_cuda/cublas/abi/generate_boundaries.def"
#undef TABLE
}  // namespace lt

[[gnu::constructor]] void register_cublas() {
  static constexpr const core::Kind* blas_kinds[] = {&Blas::kind};
  static constexpr const core::Kind* lt_kinds[] = {&Lt::kind, &layout_schema.kind,
                                                   &matmul_schema.kind, &transform_schema.kind,
                                                   &preference_schema.kind};
  blas::register_library(blas_kinds);
  lt::register_library(lt_kinds);
}

}  // namespace

namespace boundaries {

#define MODELLED(name, body, purpose, risk, symbol, ...) \
  constinit decltype(&symbol) const symbol##_function = &blas::name##_boundary::enter;
#define NOT_MODELLED(symbol, what) \
  cublasStatus_t symbol##_function() { return refuse(blas::symbol##_refused, what); }
#include "mock_cuda/cublas/abi/blas.def"

#define MODELLED(name, body, purpose, risk, symbol, ...) \
  constinit decltype(&symbol) const symbol##_function = &lt::name##_boundary::enter;
#define NOT_MODELLED(symbol, what) \
  cublasStatus_t symbol##_function() { return refuse(lt::symbol##_refused, what); }
#include "mock_cuda/cublas/abi/lt.def"

}  // namespace boundaries

}  // namespace gpumock::cublas
