#include "cases.cuh"

std::map<std::string, void (*)()>& all_cases() {
  static std::map<std::string, void (*)()> cases;
  return cases;
}

// Defined in another file, and so only with -rdc=true.
#ifdef __CUDACC_RDC__
extern __device__ int linked_base;
__device__ int linked_function(int x);
static __device__ int private_value = 1000;

__global__ void call_linked(int* out) {
  out[threadIdx.x] = linked_function(threadIdx.x) + linked_base + private_value++ / 1000;
}

CASE(linking) {
  const Array out(1);
  const int base = 40;
  cudaMemcpyToSymbol(linked_base, &base, sizeof base);
  call_linked<<<1, 1>>>(out);
  out.print();
}
#endif

int main(int argc, char** argv) {
  if (argc < 2) {
    for (const auto& [name, run] : all_cases()) std::puts(name.c_str());
    return 0;
  }
  all_cases().at(argv[1])();
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
