#include "benchmarks/features/matrices.hpp"

#include <blis.h>
#include <cublas_v2.h>
#include <cuda.h>

#include <vector>

#include "benchmarks/device.hpp"

namespace gpumock::bench {
namespace {

float* device_matrix(std::size_t side) {
  CUdeviceptr address = 0;
  CHECKED(cuMemAlloc(&address, side * side * sizeof(float)));
  CHECKED(cuMemsetD8(address, 0x3f, side * side * sizeof(float)));
  return reinterpret_cast<float*>(address);
}

}  // namespace

void cublas_product(std::size_t side) {
  static cublasHandle_t handle = nullptr;
  if (!handle) CHECKED(cublasCreate(&handle));
  static float* const matrices[] = {device_matrix(side), device_matrix(side), device_matrix(side)};
  const auto [a, b, c] = matrices;
  const int n = static_cast<int>(side);
  const float one = 1;
  const float zero = 0;
  CHECKED(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n));
  CHECKED(cuCtxSynchronize());
}

void blis_product(std::size_t side) {
  static std::vector<float> a(side * side, 0.75F);
  static std::vector<float> b = a;
  static std::vector<float> c = a;
  const auto n = static_cast<dim_t>(side);
  float one = 1;
  float zero = 0;
  bli_sgemm(BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, n, n, n, &one, a.data(), 1, n, b.data(), 1, n,
            &zero, c.data(), 1, n);
}

}  // namespace gpumock::bench
