// The tests compile this in many ways. It releases a buffer twice, or with an argument, once.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

static inline cl_mem make_buffer(cl_context context) {
  return clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);  // buffer made
}

int main(int argc, char** argv) {
  (void)argv;
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) return 1;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);

  const char* source = "kernel void nothing(void) {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (argc > 1 && clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS) return 1;
  clReleaseProgram(program);

  cl_mem buffer = make_buffer(context);       // helper called
  clReleaseMemObject(buffer);                 // first release
  if (argc == 1) clReleaseMemObject(buffer);  // second release
  clReleaseContext(context);
  return 0;
}
