// Prints the driver's version and its devices, or what cuInit answers.
#include <cuda.h>
#include <stdio.h>

int main(void) {
  const CUresult result = cuInit(0);
  if (result != CUDA_SUCCESS) return printf("cuInit: %d\n", (int)result) < 0;
  int version = 0;
  int count = 0;
  cuDriverGetVersion(&version);
  cuDeviceGetCount(&count);
  for (int device = 0; device < count; ++device) {
    char name[64];
    cuDeviceGetName(name, sizeof name, device);
    printf("%s, %d\n", name, version);
  }
  return 0;
}
