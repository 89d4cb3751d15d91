#include "example.h"

void wrong(void) {
  cl_command_queue other = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  int data[16] = {0};
  cl_event filled = NULL;
  clEnqueueFillBuffer(other, buffer, data, sizeof(int), 0, 64, 0, NULL, &filled);
  clFlush(other);
  // Nothing makes this read wait for the fill on the other queue.
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
  clReleaseEvent(filled);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(other);
}

void right(void) {
  cl_command_queue other = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  int data[16] = {0};
  cl_event filled = NULL;
  clEnqueueFillBuffer(other, buffer, data, sizeof(int), 0, 64, 0, NULL, &filled);
  clFlush(other);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 1, &filled, NULL);
  clReleaseEvent(filled);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(other);
}
