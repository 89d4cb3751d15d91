// buggy.cpp without its bugs.
#include "gpu.hpp"

cl_mem bind(const Gpu& gpu) {
  cl_mem values = clCreateBuffer(gpu.context, CL_MEM_READ_WRITE, 4096, nullptr, nullptr);
  clSetKernelArg(gpu.scale, 0, sizeof values, &values);
  return values;
}

void step(const Gpu& gpu) {
  const size_t items = 1024;
  cl_event done = nullptr;
  clEnqueueNDRangeKernel(gpu.queue, gpu.scale, 1, nullptr, &items, nullptr, 0, nullptr, &done);
  clWaitForEvents(1, &done);
  clReleaseEvent(done);
}

int main() {
  const Gpu gpu;
  cl_mem values = bind(gpu);
  for (int i = 0; i < 100; ++i) step(gpu);
  clReleaseMemObject(values);
}
