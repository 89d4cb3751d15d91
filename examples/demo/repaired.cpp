// buggy.cpp without its bugs.
#include <cstdio>
#include <numeric>
#include <vector>

#include "gpu.hpp"

cl_mem upload(const Gpu& gpu, std::vector<float>& values) {
  const size_t bytes = values.size() * sizeof(float);
  return clCreateBuffer(gpu.context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
}

void step(const Gpu& gpu) {
  const size_t items = 1000;
  cl_event done = nullptr;
  clEnqueueNDRangeKernel(gpu.queue, gpu.scale, 1, nullptr, &items, nullptr, 0, nullptr, &done);
  clWaitForEvents(1, &done);
  clReleaseEvent(done);
}

int main() {
  const Gpu gpu;
  std::vector<float> values(1000, 1);
  cl_mem buffer = upload(gpu, values);
  clSetKernelArg(gpu.scale, 0, sizeof buffer, &buffer);
  for (int i = 0; i < 10; ++i) step(gpu);
  clEnqueueReadBuffer(gpu.queue, buffer, CL_TRUE, 0, 4000, values.data(), 0, nullptr, nullptr);
  clReleaseMemObject(buffer);
  std::printf("sum %.0f\n", std::reduce(values.begin(), values.end()));
}
