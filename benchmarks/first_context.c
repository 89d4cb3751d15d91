/* Starts, makes one context, and exits. It is compiled once for each API. */
#if defined(WITH_OPENCL)
#include <CL/cl.h>

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
    return 1;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  return !context || clReleaseContext(context);
}
#elif defined(WITH_CUDA)
#include <cuda.h>

int main(void) {
  CUcontext context;
  return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuDevicePrimaryCtxRelease(0);
}
#elif defined(WITH_HIP)
#include <hip/hip_runtime_api.h>

int main(void) { return hipSetDevice(0) || hipFree(NULL); }
#else
#include <level_zero/ze_api.h>

int main(void) {
  uint32_t count = 1;
  ze_driver_handle_t driver;
  ze_context_handle_t context;
  const ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  return zeInit(0) || zeDriverGet(&count, &driver) || zeContextCreate(driver, &desc, &context) ||
         zeContextDestroy(context);
}
#endif
