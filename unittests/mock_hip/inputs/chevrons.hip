// A single-source program that knows nothing of gpumock. With an argument, it has a bug.
#include <hip/hip_runtime_api.h>
#include <stdio.h>

__device__ int counter = 7;

template <typename T>
__global__ void add(T* values, T amount) {
  *values += amount + counter;
}

int main(int argc, char**) {
  int* values = nullptr;
  int before = 0;
  int after = 9;
  if (hipMalloc(&values, 256) != hipSuccess) return 3;
  if (argc > 1) (void)hipFree(values);
  add<<<2, 32>>>(values, 5);
  printf("%s\n", hipGetErrorName(hipGetLastError()));
  add<<<2, 2048>>>(values, 5);
  printf("%s\n", hipGetErrorName(hipGetLastError()));
  (void)hipMemcpyFromSymbol(&before, counter, sizeof before);
  (void)hipMemcpyToSymbol(counter, &after, sizeof after);
  after = 0;
  (void)hipMemcpyFromSymbol(&after, counter, sizeof after);
  printf("%d %d\n", before, after);
  return argc > 1 ? 0 : hipFree(values);
}
