#include "example.h"

void wrong(void) {
  cl_command_queue other = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_event marker = NULL;
  clEnqueueMarkerWithWaitList(other, 0, NULL, &marker);
  clEnqueueBarrierWithWaitList(queue, 1, &marker, NULL);
  clFinish(queue);  // This flushes `queue`, but not `other`.
  clReleaseEvent(marker);
  clReleaseCommandQueue(other);
}

void right(void) {
  cl_command_queue other = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_event marker = NULL;
  clEnqueueMarkerWithWaitList(other, 0, NULL, &marker);
  clFlush(other);
  clEnqueueBarrierWithWaitList(queue, 1, &marker, NULL);
  clFinish(queue);
  clReleaseEvent(marker);
  clReleaseCommandQueue(other);
}
