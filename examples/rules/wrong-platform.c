// Run with: gpumock run --platforms 2
#include "example.h"

void wrong(void) {
  cl_platform_id platforms[2];
  clGetPlatformIDs(2, platforms, NULL);
  cl_device_id devices[2];
  clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &devices[0], NULL);
  clGetDeviceIDs(platforms[1], CL_DEVICE_TYPE_ALL, 1, &devices[1], NULL);
  cl_context both = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);  // Spans two platforms.
  if (both) clReleaseContext(both);
}

void right(void) {
  cl_platform_id platforms[2];
  clGetPlatformIDs(2, platforms, NULL);
  cl_device_id devices[2];
  clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &devices[0], NULL);
  clGetDeviceIDs(platforms[1], CL_DEVICE_TYPE_ALL, 1, &devices[1], NULL);
  cl_context first = clCreateContext(NULL, 1, devices, NULL, NULL, NULL);
  if (first) clReleaseContext(first);
}
