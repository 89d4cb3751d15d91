#include "example.h"

void wrong(void) {
  const char* source =
      "kernel void clear(global int* out) {\n"
      "  size_t i = get_global_id(0);\n"
      "  out[i] = 0;\n"  // There are 16 work-items, but only 10 elements.
      "}";
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 10 * sizeof(int), NULL, NULL);
  run_kernel(source, buffer, 16);
  clReleaseMemObject(buffer);
}

void right(void) {
  const char* source =
      "kernel void clear(global int* out) {\n"
      "  size_t i = get_global_id(0);\n"
      "  if (i < 10) out[i] = 0;\n"
      "}";
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 10 * sizeof(int), NULL, NULL);
  run_kernel(source, buffer, 16);
  clReleaseMemObject(buffer);
}
