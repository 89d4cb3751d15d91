#include <stdlib.h>

#include "example.h"

static cl_mem scratch;

static void release_scratch(void) { clReleaseMemObject(scratch); }

void wrong(void) {
  // A static still points to this buffer at exit.
  scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  int data[16] = {0};
  clEnqueueWriteBuffer(queue, scratch, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}

void right(void) {
  scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  atexit(release_scratch);
  int data[16] = {0};
  clEnqueueWriteBuffer(queue, scratch, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}
