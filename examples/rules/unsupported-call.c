#include "example.h"

void wrong(void) {
  // Pipes are optional in OpenCL 3.0, and gpumock has none.
  cl_mem pipe = clCreatePipe(context, 0, sizeof(int), 16, NULL, NULL);
  if (pipe) clReleaseMemObject(pipe);
}

void right(void) {
  cl_bool has_pipes = CL_FALSE;
  clGetDeviceInfo(device, CL_DEVICE_PIPE_SUPPORT, sizeof has_pipes, &has_pipes, NULL);
  if (!has_pipes) return;
  cl_mem pipe = clCreatePipe(context, 0, sizeof(int), 16, NULL, NULL);
  if (pipe) clReleaseMemObject(pipe);
}
