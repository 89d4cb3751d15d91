/* What the programs that tests write and compile have in common. */
#pragma once

#include <CL/cl.h>
#include <stdio.h>

static cl_context context;
static cl_command_queue queue;

__attribute__((constructor)) static void start(void) {
  cl_device_id device = NULL;
  context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
}

__attribute__((destructor)) static void finish(void) {
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

#define BUFFER(size) clCreateBuffer(context, 0, size, NULL, NULL)

static inline void launch(const char* source, cl_mem buffer, size_t items) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = NULL;
  clCreateKernelsInProgram(program, 1, &kernel, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
  clFinish(queue);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}
