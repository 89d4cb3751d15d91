// The source of the cubins and fatbins that the cases load.
struct Blob {
  double values[3];
};

__device__ unsigned counter = 7;
__device__ unsigned zeroed[10];
__constant__ unsigned table[4] = {1, 2, 3, 4};
__managed__ unsigned shared_with_host = 9;

extern "C" __global__ void noop(void*, unsigned, Blob) {}
extern "C" __global__ void __launch_bounds__(128) bounded(char, short, double, char, int4) {}
extern "C" __global__ void tiled(unsigned* out) {
  __shared__ unsigned tile[256];
  tile[threadIdx.x] = counter + zeroed[threadIdx.x] + table[threadIdx.x] + shared_with_host;
  __syncthreads();
  *out = tile[blockIdx.x];
}
__global__ void mangled(int) {}
