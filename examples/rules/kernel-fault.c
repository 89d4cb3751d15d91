#include "example.h"

void wrong(void) {
  const char* source =
      "kernel void clear(global int* out) {\n"
      "  size_t i = get_global_id(0);\n"
      "  if (i >= 10) return;\n"  // Six work-items never reach the barrier.
      "  out[i] = 0;\n"
      "  barrier(CLK_GLOBAL_MEM_FENCE);\n"
      "}";
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  run_kernel(source, buffer, 16);
  clReleaseMemObject(buffer);
}

void right(void) {
  const char* source =
      "kernel void clear(global int* out) {\n"
      "  size_t i = get_global_id(0);\n"
      "  if (i < 10) out[i] = 0;\n"
      "  barrier(CLK_GLOBAL_MEM_FENCE);\n"
      "}";
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  run_kernel(source, buffer, 16);
  clReleaseMemObject(buffer);
}
