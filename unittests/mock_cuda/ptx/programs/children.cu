// Kernels that launch kernels.
#include "cases.cuh"

struct Span {
  int* first;
  int size;
};

__global__ void add_to(Span span, char amount, double factor) {
  const int at = blockIdx.y * blockDim.x + threadIdx.x;
  if (at < span.size) span.first[at] = static_cast<int>(span.first[at] * factor) + amount;
}

// The tail launch is made first, and runs last.
__global__ void halve(int* values, int size) {
  if (size <= 8) {
    add_to<<<dim3(1, 2), 4>>>({values, size}, 1, 1);
    add_to<<<dim3(1, 2), 4>>>({values, size}, 2, 3);
    return;
  }
  add_to<<<dim3(1, size / 4), 4, 0, cudaStreamTailLaunch>>>({values, size - 1}, size % 5, 2);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  halve<<<1, 1, 0, stream>>>(values, size / 2);
  cudaStreamDestroy(stream);
  halve<<<1, 1, 0, cudaStreamFireAndForget>>>(values + size / 2, size / 2);
}

CASE(children_run_in_order) {
  const Array values(128);
  halve<<<1, 1>>>(values, 128);
  values.print();
}

__global__ void shuffle_around(int* values) {
  add_to<<<1, 4>>>({values, 4}, 3, 2);
  cudaMemcpyAsync(values + 5, values, 3 * sizeof(int), cudaMemcpyDeviceToDevice);
}

CASE(children_copy) {
  const Array values(8);
  shuffle_around<<<1, 1>>>(values);
  values.print();
}

__global__ void take_and_free(int* out, int* block) {
  *out = *block;
  cudaFree(block);
}

__global__ void hand_over(int* out) {
  int* block = nullptr;
  if (cudaMalloc(&block, sizeof(int)) != cudaSuccess) return;
  *block = 10 + threadIdx.x;
  take_and_free<<<1, 1>>>(out + threadIdx.x, block);
}

CASE(children_share_the_heap) {
  const Array out(40);
  hand_over<<<1, 40>>>(out);
  out.print();
}

__global__ void launch_badly(int* out) {
  add_to<<<1, threadIdx.x == 1 ? 2000 : 1>>>({out + 4 + threadIdx.x, 1}, 1, 1);
  __syncthreads();
  const cudaError_t error = cudaPeekAtLastError();
  if (error != cudaSuccess) printf("%s: %s\n", cudaGetErrorName(error), cudaGetErrorString(error));
  out[threadIdx.x] = cudaGetLastError();
  out[2 + threadIdx.x] = cudaGetLastError();
}

CASE(warned_of_a_child_that_is_too_large) {
  const Array out(6);
  launch_badly<<<1, 2>>>(out);
  cudaDeviceSynchronize();
  out.print();
}

__global__ void launch_badly_unchecked(int* out) { add_to<<<1, 2000>>>({out, 1}, 1, 1); }

CASE(never_read_error_of_a_child) {
  const Array out(1);
  launch_badly_unchecked<<<1, 1>>>(out);
  cudaDeviceSynchronize();
}

__global__ void __cluster_dims__(2, 1, 1) count_cluster(int* out) {
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(out[blockIdx.x]));
}

__global__ void launch_clusters(int* out) {
  count_cluster<<<4, 1>>>(out);
  count_cluster<<<3, 1>>>(out + 4);
  const cudaError_t error = cudaGetLastError();
  printf("%s: %s\n", cudaGetErrorName(error), cudaGetErrorString(error));
  void* block = out;
  const cudaError_t of_nothing = cudaMalloc(&block, 0);
  printf("%s: %s, %d\n", cudaGetErrorName(of_nothing), cudaGetErrorString(of_nothing),
         block == out);
}

CASE(warned_of_a_cluster_that_does_not_divide) {
  const Array out(8);
  launch_clusters<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  out.print();
}

__global__ void count_launch(int* count) { atomicAdd(count, 1); }

__global__ void launch_from_each(int* count) {
  count_launch<<<1, 1>>>(count);
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess && atomicAdd(count + 1, 1) == 0)
    printf("%s: %s\n", cudaGetErrorName(error), cudaGetErrorString(error));
}

CASE(warned_of_too_many_children) {
  const Array counts(2);
  launch_from_each<<<20, 128>>>(counts);
  cudaDeviceSynchronize();
  counts.print();
}
