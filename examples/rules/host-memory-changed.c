#include "example.h"

void wrong(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  int data[16] = {0};
  clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL);
  data[0] = 1;  // The write may not have read `data` yet.
  clFinish(queue);
  clReleaseMemObject(buffer);
}

void right(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  int data[16] = {0};
  clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL);
  clFinish(queue);
  data[0] = 1;
  clReleaseMemObject(buffer);
}
