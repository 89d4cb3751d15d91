// Handles and their settings.
#include "mock_cuda/cublas/api/bodies.hpp"
#include "mock_cuda/cublas/objects/driver.hpp"

namespace gpumock::cublas {
namespace {

Result<> set_within(int& setting, int value, int most) {
  REQUIRE_VALUE(value >= 0 && value <= most, "the value is {}, but must be from 0 to {}", value,
                most);
  setting = value;
  return {};
}

}  // namespace

Result<> create(cublasHandle_t* handle) {
  TRY(given_array(handle, 1, "handle"));
  TRY(failing_with(CUBLAS_STATUS_NOT_INITIALIZED, enter_context()));
  TRY(failing_with(CUBLAS_STATUS_NOT_INITIALIZED, gpumock_cuda_for_libraries.check_unsafe_call()));
  CUdevice device = 0;
  TRY(failing_with(CUBLAS_STATUS_NOT_INITIALIZED, driver(&Driver::cuCtxGetDevice, &device)));
  return give(handle, core::handle_of(core::create_with_handle<Blas>(nullptr, device)));
}

Result<> destroy(cublasHandle_t handle) {
  TRY(core::lookup_for_release(handle, Blas::kind, CUBLAS_STATUS_NOT_INITIALIZED, Blas::role))
      .release();
  const auto current = gpumock_cuda_driver.peek_context();
  // It waits for the device, but does not tell of an earlier failure there.
  if (current && current->object->is_usable()) static_cast<void>(driver(&Driver::cuCtxSynchronize));
  return {};
}

Result<> lt_create(cublasLtHandle_t* handle) {
  TRY(given_array(handle, 1, "lightHandle"));
  TRY(failing_with(CUBLAS_STATUS_NOT_INITIALIZED, enter_context()));
  return give(handle, core::handle_of(core::create_with_handle<Lt>(nullptr)));
}

Result<> lt_destroy(cublasLtHandle_t handle) {
  TRY(core::lookup_for_release(handle, Lt::kind, CUBLAS_STATUS_INVALID_VALUE, Lt::role)).release();
  return {};
}

Result<> set_stream(Blas& blas, cudaStream_t stream) {
  blas.where.stream = stream;
  blas.where.set_workspace(nullptr, 0);
  return {};
}

Result<> get_stream(Blas& blas, cudaStream_t* stream) { return give(stream, blas.where.stream); }

Result<> set_workspace(Blas& blas, void* workspace, std::size_t size) {
  blas.where.set_workspace(workspace, size);
  return {};
}

Result<> set_pointer_mode(Blas& blas, int mode) {
  return set_within(blas.pointer_mode, mode, CUBLAS_POINTER_MODE_DEVICE);
}

Result<> set_atomics_mode(Blas& blas, int mode) {
  return set_within(blas.atomics_mode, mode, CUBLAS_ATOMICS_ALLOWED);
}

Result<> set_math_mode(Blas& blas, int mode) {
  return set_within(blas.math_mode, mode, 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION - 1);
}

Result<> set_emulation_strategy(Blas& blas, int strategy) {
  return set_within(blas.emulation_strategy, strategy, CUBLAS_EMULATION_STRATEGY_EAGER);
}

Result<> set_sm_count_target(Blas& blas, int count) {
  int most = 0;
  TRY(failing_with(CUBLAS_STATUS_NOT_INITIALIZED,
                   driver(&Driver::cuDeviceGetAttribute, &most,
                          CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, blas.where.device)));
  return set_within(blas.sm_count_target, count, most);
}

Result<> get_setting(Blas& blas, int Blas::*setting, void* output) {
  return give(static_cast<int*>(output), blas.*setting);
}

}  // namespace gpumock::cublas
