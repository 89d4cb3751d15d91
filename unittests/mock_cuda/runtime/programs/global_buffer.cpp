// A static object frees device memory. It is too late if it was constructed before CUDA started.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <string_view>

struct Buffer {
  ~Buffer() { std::puts(cudaGetErrorName(cudaFree(memory))); }
  void* memory = nullptr;
};

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "repaired") cudaSetDevice(0);
  static Buffer buffer;
  return cudaMalloc(&buffer.memory, 4);
}
