// Prints what a kernel, a constant and a managed variable leave behind.
#include <cstdio>

__constant__ float table[2] = {10, 20};
__managed__ int rounds = 1;

template <typename T>
__global__ void saxpy(T a, const T* x, T* y) {
  y[threadIdx.x] += a * x[threadIdx.x];
}

int main() {
  float values[2] = {1, 2};
  float *x = nullptr, *y = nullptr;
  if (const cudaError_t error = cudaMalloc(&y, sizeof values); error != cudaSuccess) {
    std::puts(cudaGetErrorName(error));
    return 1;
  }
  ++rounds;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&x), table);
  cudaMemcpy(y, values, sizeof values, cudaMemcpyHostToDevice);
  for (int i = 0; i < rounds; ++i) saxpy<<<1, 2>>>(3.0F, x, y);
  cudaMemcpy(values, y, sizeof values, cudaMemcpyDeviceToHost);
  cudaFree(y);
  std::printf("%g %g %s\n", values[0], values[1], cudaGetErrorName(cudaGetLastError()));
}
