#include <hip/hip_runtime_api.h>

int launch(int leaks) {
  void* values = 0;
  const hipError_t error = hipMalloc(&values, 64);
  return error || leaks ? error : hipFree(values);
}
