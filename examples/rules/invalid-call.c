#include "example.h"

void wrong(void) {
  int data[16] = {0};
  // A host pointer needs a flag that says what to do with it.
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof data, data, NULL);
  if (buffer) clReleaseMemObject(buffer);
}

void right(void) {
  int data[16] = {0};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
  if (buffer) clReleaseMemObject(buffer);
}
