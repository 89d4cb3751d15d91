#include "mock_cuda/cublas/objects/driver.hpp"

namespace gpumock::cublas {

Result<> enter_context() {
  if (&gpumock_cuda_driver == nullptr) return Failure{CUDA_ERROR_NO_DEVICE};
  const auto current = gpumock_cuda_driver.peek_context();
  if (current && !current->is_primary) return {};
  if (!current) TRY(driver(&Driver::cuInit, 0U));
  CUcontext primary = TRY(gpumock_cuda_driver.hold_primary_context(current ? current->device : 0));
  return current ? Result<>{} : driver(&Driver::cuCtxSetCurrent, primary);
}

}  // namespace gpumock::cublas
