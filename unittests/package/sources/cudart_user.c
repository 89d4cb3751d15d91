#include <cuda_runtime_api.h>

int launch(int leaks) {
  void* values = 0;
  const cudaError_t error = cudaMalloc(&values, 64);
  return error || leaks ? error : cudaFree(values);
}
