#include "example.h"

void wrong(void) {
  cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_mem buffer = clCreateBuffer(other, CL_MEM_READ_WRITE, 64, NULL, NULL);
  int data[16] = {0};
  // The queue belongs to `context`, and the buffer to `other`.
  clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
  clReleaseMemObject(buffer);
  clReleaseContext(other);
}

void right(void) {
  cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  int data[16] = {0};
  clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
  clReleaseMemObject(buffer);
  clReleaseContext(other);
}
