/* As CUDA 12's headers would have it: cudaMemAdvise takes a device's number. */
#include <stddef.h>
#include <stdio.h>

int cudaRuntimeGetVersion(int* version);
int cudaMallocManaged(void** memory, size_t size, unsigned flags);
int cudaMemAdvise(const void* memory, size_t size, int advice, int device);
int cudaFree(void* memory);

int main(int argc, char** argv) {
  (void)argv;
  enum { attach_global = 1, prefer_location = 3, host = -1 };
  int version = 0;
  void* memory = NULL;
  cudaRuntimeGetVersion(&version);
  const int result = cudaMallocManaged(&memory, 64, attach_global);
  printf("%d %d\n", version, result ? result : cudaMemAdvise(memory, 64, prefer_location, host));
  if (argc == 1) cudaFree(memory);
  return 0;
}
