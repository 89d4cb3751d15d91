#include "example.h"

void wrong(void) {
  const char* source =
      "kernel void store(global int* out) {\n"
      "  int value;\n"
      "  __asm__(\"mov.u32 %0, 42;\" : \"=r\"(value));\n"  // gpumock cannot run inline assembly.
      "  *out = value;\n"
      "}";
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  run_kernel(source, buffer, 1);
  clReleaseMemObject(buffer);
}

void right(void) {
  const char* source =
      "kernel void store(global int* out) {\n"
      "  int value;\n"
      "  value = 42;\n"
      "  *out = value;\n"
      "}";
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  run_kernel(source, buffer, 1);
  clReleaseMemObject(buffer);
}
