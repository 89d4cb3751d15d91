#include "example.h"

void wrong(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  cl_kernel kernel = build_kernel("kernel void clear(global int* out) { *out = 0; }");
  const size_t work_items = 1;
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clReleaseMemObject(buffer);  // The kernel does not retain its argument.
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, NULL, 0, NULL, NULL);
  clFinish(queue);
  clReleaseKernel(kernel);
}

void right(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  cl_kernel kernel = build_kernel("kernel void clear(global int* out) { *out = 0; }");
  const size_t work_items = 1;
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, NULL, 0, NULL, NULL);
  clReleaseMemObject(buffer);
  clFinish(queue);
  clReleaseKernel(kernel);
}
