#include <cstdio>

#include <gpumock/runtime/opencl.hpp>

int main() {
  namespace rt = gpumock::rt;
  const rt::queue queue{rt::device::first(rt::backend::opencl)};
  std::printf("released: %d\n", clReleaseCommandQueue(rt::get_native<rt::backend::opencl>(queue)));
}
