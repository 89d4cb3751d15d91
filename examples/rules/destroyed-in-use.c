#include "example.h"

void wrong(void) {
  void* memory = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  const int zero = 0;
  clEnqueueSVMMemFill(queue, memory, &zero, sizeof zero, 64, 0, NULL, NULL);
  clSVMFree(context, memory);  // This does not wait for the fill.
  clFinish(queue);
}

void right(void) {
  void* memory = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  const int zero = 0;
  clEnqueueSVMMemFill(queue, memory, &zero, sizeof zero, 64, 0, NULL, NULL);
  clFinish(queue);
  clSVMFree(context, memory);
}
