// Two bugs that a real GPU is likely to hide. repaired.cpp is the same program without them.
#include "gpu.hpp"

void bind(const Gpu& gpu) {
  cl_mem values = clCreateBuffer(gpu.context, CL_MEM_READ_WRITE, 4096, nullptr, nullptr);
  clSetKernelArg(gpu.scale, 0, sizeof values, &values);
  clReleaseMemObject(values);  // A kernel does not retain its arguments.
}

void step(const Gpu& gpu) {
  const size_t items = 1024;
  cl_event done = nullptr;
  clEnqueueNDRangeKernel(gpu.queue, gpu.scale, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
  clEnqueueMarkerWithWaitList(gpu.queue, 0, nullptr, &done);  // Nobody releases the event.
  clWaitForEvents(1, &done);
}

int main() {
  const Gpu gpu;
  bind(gpu);
  for (int i = 0; i < 100; ++i) step(gpu);
}
