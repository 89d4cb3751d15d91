// Correct while every call succeeds, so only a sweep finds its leak.
#include "gpu.hpp"

bool transfer(const Gpu& gpu) {
  const float zero = 0;
  cl_mem buffer = clCreateBuffer(gpu.context, CL_MEM_READ_WRITE, 64, nullptr, nullptr);
  if (!buffer) return false;
  if (clEnqueueFillBuffer(gpu.queue, buffer, &zero, sizeof zero, 0, 64, 0, nullptr, nullptr)) {
    return false;  // The buffer is forgotten.
  }
  clReleaseMemObject(buffer);
  return true;
}

int main() {
  const Gpu gpu;
  transfer(gpu);
}
