#include "example.h"

void wrong(void) {
  const char* source =
      "kernel void reverse(global int* out) {\n"
      "  local int tile[16];\n"
      "  int i = get_local_id(0);\n"
      "  tile[i] = i;\n"
      "  out[i] = tile[15 - i];\n"  // Another work-item may not have written this yet.
      "}";
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  run_kernel(source, buffer, 16);
  clReleaseMemObject(buffer);
}

void right(void) {
  const char* source =
      "kernel void reverse(global int* out) {\n"
      "  local int tile[16];\n"
      "  int i = get_local_id(0);\n"
      "  tile[i] = i;\n"
      "  barrier(CLK_LOCAL_MEM_FENCE);\n"
      "  out[i] = tile[15 - i];\n"
      "}";
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  run_kernel(source, buffer, 16);
  clReleaseMemObject(buffer);
}
