#include "example.h"

void wrong(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  cl_mem copy = buffer;
  clReleaseMemObject(buffer);
  clReleaseMemObject(copy);  // Copying a handle did not add a reference.
}

void right(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  cl_mem copy = buffer;
  clRetainMemObject(copy);
  clReleaseMemObject(buffer);
  clReleaseMemObject(copy);
}
