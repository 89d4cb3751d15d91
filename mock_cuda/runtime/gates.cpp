#include "mock_cuda/runtime/gates.hpp"

namespace gpumock::cudart {
namespace {

// Kept, since it can be asked for where the driver would refuse. 0 until the driver has started.
int known_device_count = 0;
int known_driver_version = 0;
// The runtime tries only once.
core::Code start_error = cudaSuccess;

bool has_fake_driver() { return &gpumock_cuda_driver != nullptr; }

Result<> initialise_driver() {
  TRY(driver(&Driver::cuInit, 0U));
  known_driver_version = TRY(ask(&Driver::cuDriverGetVersion));
  known_device_count = TRY(ask(&Driver::cuDeviceGetCount));
  return {};
}

Result<> start_driver() {
  if (known_device_count == 0 && start_error == cudaSuccess) {
    if (const Result<> started = initialise_driver(); !started.ok())
      start_error = started.failure().code;
  }
  if (start_error != cudaSuccess) return Failure{start_error};
  if (known_driver_version / 1000 < major_version()) return Failure{cudaErrorInsufficientDriver};
  return {};
}

Result<> enter_context() {
  TRY(refuse_host_functions());
  const auto current = gpumock_cuda_driver.peek_context();
  if (current && !current->is_primary) {
    return core::require_live(*current->object, cudaErrorDeviceUninitialized,
                              "the current context");
  }
  CUcontext primary = TRY(gpumock_cuda_driver.hold_primary_context(current_device()));
  return current ? Result<>{} : driver(&Driver::cuCtxSetCurrent, primary);
}

}  // namespace

Result<> pass(Gate gate) {
  if (!has_fake_driver()) return Failure{cudaErrorInsufficientDriver};
  if (gate == Gate::none) return {};
  const Result<> started = start_driver();
  if (gate == Gate::tried) return {};
  TRY(started);
  return gate == Gate::context ? enter_context() : Result<>{};
}

bool is_after_shutdown(Gate gate) {
  return gate >= Gate::driver && has_fake_driver() && gpumock_cuda_driver.has_shut_down();
}

Failure reject_after_shutdown() {
  return core::reject(core::Rule::after_shutdown, cudaErrorCudartUnloading,
                      "CUDA's exit handler has run, so the call fails with "
                      "cudaErrorCudartUnloading; an object that was constructed before the first "
                      "CUDA call is destroyed too late to make one");
}

// The driver's own check.
Result<> refuse_host_functions() {
  TRY(ask(&Driver::cuCtxGetCurrent));
  return {};
}

int device_count() { return known_device_count; }

int current_device() {
  const auto current = gpumock_cuda_driver.peek_context();
  return current ? current->device : this_thread().device_without_context;
}

}  // namespace gpumock::cudart
