#include "example.h"

void wrong(void) {
  int* memory = EXTENSION(clDeviceMemAllocINTEL)(context, device, NULL, sizeof(int), 0, NULL);
  const int value = 42;
  *memory = value;  // Only the device can reach this address.
  EXTENSION(clMemBlockingFreeINTEL)(context, memory);
}

void right(void) {
  int* memory = EXTENSION(clDeviceMemAllocINTEL)(context, device, NULL, sizeof(int), 0, NULL);
  const int value = 42;
  EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_TRUE, memory, &value, sizeof value, 0, NULL, NULL);
  EXTENSION(clMemBlockingFreeINTEL)(context, memory);
}
