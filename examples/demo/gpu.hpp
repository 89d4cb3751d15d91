// The set-up that the demo programs share.
#pragma once

#include <CL/cl.h>

struct Gpu {
  Gpu() {
    const char* source = "kernel void scale(global float* v) {\n  v[get_global_id(0)] *= 2;\n}";
    cl_platform_id platform = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    scale = clCreateKernel(program, "scale", nullptr);
    clReleaseProgram(program);
  }
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() {
    clReleaseKernel(scale);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }

  cl_device_id device = nullptr;
  cl_context context;
  cl_command_queue queue;
  cl_kernel scale;
};
