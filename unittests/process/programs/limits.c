/* Uses memory through one API until a call fails, or for long enough. Then it prints the code.
 * Usage: limits keep|free COUNT BYTES..., for COUNT blocks of each size, filled unless it is 1. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef WORK_ON_CUDA
#include <cuda.h>

static int start(void) {
  CUcontext context = NULL;
  return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxPushCurrent(context);
}

static int use_block(size_t bytes, int frees) {
  CUdeviceptr block = 0;
  CUresult code = cuMemAlloc(&block, bytes);
  if (code == 0 && bytes > 1) code = cuMemsetD8(block, 1, bytes);
  if (code == 0) code = cuCtxSynchronize();
  return (int)(code == 0 && frees ? cuMemFree(block) : code);
}
#else
#include <CL/cl.h>

static cl_context context;
static cl_command_queue queue;

static int start(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
    return 1;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  return !queue;
}

static int use_block(size_t bytes, int frees) {
  cl_int code = 0;
  cl_mem block = clCreateBuffer(context, 0, bytes, NULL, &code);
  if (code == 0 && bytes > 1)
    code = clEnqueueFillBuffer(queue, block, "x", 1, 0, bytes, 0, NULL, NULL);
  if (code == 0) code = clFinish(queue);
  return code == 0 && frees ? clReleaseMemObject(block) : code;
}
#endif

int main(int argc, char** argv) {
  int code = argc < 4 || start();
  for (int size = 3; size < argc; ++size) {
    for (long left = atol(argv[2]); left > 0 && code == 0; --left) {
      code = use_block(atol(argv[size]), strcmp(argv[1], "free") == 0);
    }
  }
  printf("%d\n", code);
  fflush(stdout);
  _Exit(0);
}
