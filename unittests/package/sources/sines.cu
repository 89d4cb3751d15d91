// Computes sines with CUDA, and checks them. With an argument, its array is one value too small.
#include <cmath>
#include <cstdio>

extern "C" __global__ void sines(float* values) {
  values[threadIdx.x] = sinpif(threadIdx.x / 180.0F);  // overrun
}

int main(int argc, char** /*argv*/) {
  constexpr int count = 64;
  const int stored = argc > 1 ? count - 1 : count;
  float values[count] = {};
  float* on_device = nullptr;
  cudaMalloc(&on_device, stored * sizeof(float));
  sines<<<1, count>>>(on_device);  // launch
  cudaMemcpy(values, on_device, stored * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(on_device);

  int right = 0;
  for (int i = 0; i < stored; ++i) right += std::fabs(values[i] - std::sin(i * M_PI / 180)) < 1e-6;
  std::printf("%d of %d values are right\n", right, stored);
  return right != stored;
}
