#include "example.h"

void wrong(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  int data[16] = {0};
  cl_event written = NULL;
  // This returns an event, which is never released.
  clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, &written);
  clWaitForEvents(1, &written);
  clReleaseMemObject(buffer);
}

void right(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  int data[16] = {0};
  cl_event written = NULL;
  clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, &written);
  clWaitForEvents(1, &written);
  clReleaseEvent(written);
  clReleaseMemObject(buffer);
}
