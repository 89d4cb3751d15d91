#include <cassert>
#include <cstdio>

struct Large {
  char bytes[20000];
};
struct alignas(64) Aligned {
  char bytes[64];
};

__device__ unsigned counter = 7;
__device__ unsigned zeroed[10];
__constant__ short table[3] = {1, 2, 3};
__managed__ float managed = 1.5f;
__shared__ int common_tile[12];

__device__ __noinline__ int pick(int i) {
  volatile int frame[20];
  frame[i] = common_tile[i];
  return frame[i + 1];
}

extern "C" __global__ void large(char, Large, int) {}
extern "C" __global__ void aligned(char, Aligned, short) {}
extern "C" __global__ void __launch_bounds__(128) __cluster_dims__(2, 1, 1) bounded() {}
extern "C" __global__ void busy(unsigned* out, cudaTextureObject_t texture) {
  __shared__ unsigned tile[256];
  tile[threadIdx.x] = counter + zeroed[*out] + table[*out] + managed + tex2D<float>(texture, 0, 0);
  common_tile[*out] = 1;
  __syncthreads();
  assert(out[1] != 0);
  printf("%p\n", malloc(*out));
  *out = tile[blockIdx.x] + pick(*out);
}
