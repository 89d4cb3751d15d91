// How the library calls the fake driver, as part of its own call.
#pragma once

#include "mock_cuda/cublas/cublas.hpp"
#include "mock_cuda/driver/abi/for_libraries.hpp"

namespace gpumock::cublas {

using Driver = cuda::DriverInterface;

template <typename Body, typename... Arguments>
Result<> driver(cuda::GatedBody<Body> Driver::*function, Arguments... arguments) {
  const auto& [gate, body] = gpumock_cuda_driver.*function;
  TRY(gpumock_cuda_driver.pass(gate));
  return body(arguments...);
}

// Puts one of cuBLAS's codes in place of the driver's.
inline Result<> failing_with(cublasStatus_t status, const Result<>& outcome) {
  return outcome.ok() ? outcome : Failure{status};
}

// As the runtime does, makes a primary context current if none is. Its codes are the driver's.
Result<> enter_context();

}  // namespace gpumock::cublas
