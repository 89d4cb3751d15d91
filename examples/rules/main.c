// Runs one half of an example: gpumock run -- ./leak wrong
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "example.h"

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;

static void require(int condition, const char* complaint) {
  if (condition) return;
  fprintf(stderr, "%s\n", complaint);
  exit(2);
}

cl_kernel build_kernel(const char* source) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  require(clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS,
          "the kernel does not compile");
  cl_kernel kernel = NULL;
  clCreateKernelsInProgram(program, 1, &kernel, NULL);
  clReleaseProgram(program);
  return kernel;
}

void run_kernel(const char* source, cl_mem buffer, size_t work_items) {
  cl_kernel kernel = build_kernel(source);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, &work_items, 0, NULL, NULL);
  clFinish(queue);
  clReleaseKernel(kernel);
}

int main(int argc, char** argv) {
  const char* half = argc == 2 ? argv[1] : "";
  void (*example)(void) = strcmp(half, "wrong") == 0 ? wrong : right;
  require(example == wrong || strcmp(half, "right") == 0, "expected one argument: wrong or right");

  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  require(device != NULL, "no OpenCL device: start this with `gpumock run`");
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  example();
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
