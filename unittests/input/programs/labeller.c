/* labeller LABEL [abort]: lists the platforms, earns a warning, and leaks a buffer with that label.
   If its fill fails, it leaks another. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include <gpumock/control.h>

static void leak_labelled_buffer(cl_context context, cl_command_queue queue, const char* label);

int main(int argc, char** argv) {
  cl_platform_id platforms[8];
  cl_uint count = 0;
  cl_device_id device = NULL;
  if (argc < 2 || clGetPlatformIDs(8, platforms, &count) != CL_SUCCESS) return 3;
  for (cl_uint i = 0; i < count; ++i) {
    char name[64] = "";
    cl_uint devices = 0;
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, &devices);
    printf("%s: %u\n", name, devices);
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  if (!context) return 3;
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  if (!queue) return 3;
  gpumock_set_label(queue, argv[1]);
  clEnqueueMarker(queue, NULL);
  if (argc > 2) abort();
  leak_labelled_buffer(context, queue, argv[1]);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}

static void leak_labelled_buffer(cl_context context, cl_command_queue queue, const char* label) {
  cl_mem buffer = clCreateBuffer(context, 0, 8, NULL, NULL);
  if (!buffer) exit(3);
  gpumock_set_label(buffer, label);
  if (clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 8, 0, NULL, NULL) != CL_SUCCESS) {
    gpumock_set_label(clCreateBuffer(context, 0, 16, NULL, NULL), label);
  }
}
