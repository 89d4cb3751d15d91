#include "example.h"

void wrong(void) {
  cl_event ready = clCreateUserEvent(context, NULL);
  clEnqueueBarrierWithWaitList(queue, 1, &ready, NULL);
  clFinish(queue);  // Waits for an event that only the next line sets.
  clSetUserEventStatus(ready, CL_COMPLETE);
  clReleaseEvent(ready);
}

void right(void) {
  cl_event ready = clCreateUserEvent(context, NULL);
  clEnqueueBarrierWithWaitList(queue, 1, &ready, NULL);
  clSetUserEventStatus(ready, CL_COMPLETE);
  clFinish(queue);
  clReleaseEvent(ready);
}
