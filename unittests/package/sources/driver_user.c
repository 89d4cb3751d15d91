#include <cuda.h>

int launch(int leaks) {
  CUcontext context = 0;
  const CUresult error = cuInit(0) ? CUDA_ERROR_NO_DEVICE : cuDevicePrimaryCtxRetain(&context, 0);
  return error || leaks ? error : cuDevicePrimaryCtxRelease(0);
}
