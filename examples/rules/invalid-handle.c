#include "example.h"

void wrong(void) {
  void* memory = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  cl_kernel kernel = build_kernel("kernel void clear(global int* out) { *out = 0; }");
  clSetKernelArg(kernel, 0, sizeof memory, &memory);  // An SVM pointer is not a cl_mem.
  clReleaseKernel(kernel);
  clSVMFree(context, memory);
}

void right(void) {
  void* memory = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  cl_kernel kernel = build_kernel("kernel void clear(global int* out) { *out = 0; }");
  clSetKernelArgSVMPointer(kernel, 0, memory);
  clReleaseKernel(kernel);
  clSVMFree(context, memory);
}
