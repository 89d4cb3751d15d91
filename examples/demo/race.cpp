// Two queues use one buffer, and nothing orders them.
#include <array>

#include "gpu.hpp"

void clear(cl_command_queue queue, cl_mem weights) {
  const float zero = 0;
  clEnqueueFillBuffer(queue, weights, &zero, sizeof zero, 0, 64, 0, nullptr, nullptr);
}

void download(cl_command_queue queue, cl_mem weights) {
  std::array<float, 2> part{};
  clEnqueueReadBuffer(queue, weights, CL_TRUE, 16, sizeof part, part.data(), 0, nullptr, nullptr);
}

int main() {
  const Gpu gpu;
  cl_command_queue other = clCreateCommandQueueWithProperties(gpu.context, gpu.device, {}, {});
  cl_mem weights = clCreateBuffer(gpu.context, CL_MEM_READ_WRITE, 64, nullptr, nullptr);
  clear(gpu.queue, weights);
  download(other, weights);
  clReleaseMemObject(weights);
  clReleaseCommandQueue(other);
}
