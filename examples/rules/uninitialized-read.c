#include "example.h"

void wrong(void) {
  cl_mem sum = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(int), NULL, NULL);
  int value = 0;
  // The kernel adds to a sum that was never set to zero.
  run_kernel("kernel void count(global int* sum) { atomic_inc(sum); }", sum, 16);
  clEnqueueReadBuffer(queue, sum, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
  clReleaseMemObject(sum);
}

void right(void) {
  cl_mem sum = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(int), NULL, NULL);
  int value = 0;
  clEnqueueWriteBuffer(queue, sum, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
  run_kernel("kernel void count(global int* sum) { atomic_inc(sum); }", sum, 16);
  clEnqueueReadBuffer(queue, sum, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
  clReleaseMemObject(sum);
}
