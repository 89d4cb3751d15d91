#include "mock_cuda/runtime/gates.hpp"

namespace gpumock::cudart {
namespace {

// Kept, since it can be asked for where the driver would refuse. 0 until the driver has started.
int known_device_count = 0;

bool has_fake_driver() { return &gpumock_cuda_driver != nullptr; }

Result<> start_driver() {
  if (known_device_count > 0) return {};
  TRY(driver(&Driver::cuInit, 0U));
  if (TRY(ask(&Driver::cuDriverGetVersion)) < runtime_version)
    return Failure{cudaErrorInsufficientDriver};
  known_device_count = TRY(ask(&Driver::cuDeviceGetCount));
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
  TRY(start_driver());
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
