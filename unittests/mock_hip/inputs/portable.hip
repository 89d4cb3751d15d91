// Kernels for the engine, in the language as HIP's own headers give it.
#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>

#define KERNEL extern "C" __global__ void

__device__ int counter = 5;
__constant__ int weights[4] = {1, 10, 100, 1000};
__device__ int* pointer_to_counter = &counter;
__managed__ int managed_total = 7;

__device__ unsigned index() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL places(int* out) {
  const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
  out[(block * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] =
      1000 * blockIdx.y + 100 * blockIdx.x + 10 * threadIdx.y + threadIdx.x;
}

struct Span {
  char tag;
  int* values;
  double factor;
};

__device__ __noinline__ Span doubled(Span span) {
  span.factor *= 2;
  return span;
}

KERNEL by_value(char first, Span span, short last) {
  span.values[0] = static_cast<int>(doubled(span).factor + span.factor) + span.tag + first + last;
}

KERNEL reverse(int* out) {
  __shared__ int tile[128];
  extern __shared__ int spare[];
  if (threadIdx.x >= 100) return;
  tile[threadIdx.x] = threadIdx.x;
  spare[threadIdx.x] = 1000;
  __syncthreads();
  out[threadIdx.x] = tile[99 - threadIdx.x] + spare[(threadIdx.x + 1) % 100];
}

KERNEL count_in_block(int* out) {
  const int odd = __syncthreads_count(threadIdx.x % 2);
  const int all = __syncthreads_and(threadIdx.x != 3);
  const int any = __syncthreads_or(threadIdx.x == 3);
  if (threadIdx.x == 0) out[0] = odd, out[1] = all, out[2] = any;
}

KERNEL waves(int* out) {
  int sum = threadIdx.x;
  for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_down(sum, distance);
  const int votes = __popcll(__ballot(threadIdx.x % 4 == 0));
  int active = 0;
  for (int round = 0; round < 2; ++round) {
    if ((threadIdx.x + round) % 2 == 0) active += __popcll(__ballot(1));
  }
  const int agreed = __all(threadIdx.x < 999) + 2 * __any(threadIdx.x == 1);
  const int other = __shfl_xor(static_cast<int>(threadIdx.x), 3);
  if (__lane_id() != 0) return;
  int* own = out + 5 * (threadIdx.x / warpSize);
  own[0] = sum, own[1] = votes, own[2] = active, own[3] = agreed, own[4] = other;
}

KERNEL in_step(int* out) {
  __shared__ volatile int sums[128];
  sums[threadIdx.x] = 1;
  sums[threadIdx.x + 64] = 0;
  __syncthreads();
  for (int distance = 32; distance > 0; distance /= 2) sums[threadIdx.x] += sums[threadIdx.x + distance];
  if (threadIdx.x == 0) out[0] = sums[0];
}

KERNEL atomics(int* out) {
  atomicAdd(&out[0], 2);
  atomicMax(&out[1], static_cast<int>(index()));
  atomicInc(reinterpret_cast<unsigned*>(&out[2]), 9);
  atomicDec(reinterpret_cast<unsigned*>(&out[3]), 9);
  atomicAdd(reinterpret_cast<float*>(&out[4]), 0.5F);
}

KERNEL last_block_sums(int* out) {
  out[2 + blockIdx.x] = blockIdx.x + 1;
  __threadfence();
  if (atomicAdd(&out[1], 1) + 1 != gridDim.x) return;
  for (unsigned block = 0; block < gridDim.x; ++block) out[0] += out[2 + block];
}

KERNEL whole_grid(int* out) {
  out[64 + index()] = index();
  cooperative_groups::this_grid().sync();
  out[index()] = out[64 + 63 - index()];
}

KERNEL mathematics(float* out, float x) {
  int exponent = 0;
  out[0] = sinf(x), out[1] = expf(x), out[2] = powf(x, 2.5F), out[3] = rsqrtf(x);
  out[4] = frexpf(x, &exponent), out[5] = exponent, out[6] = erf(static_cast<double>(x));
  out[7] = isnan(sqrtf(-x)) + 2 * isinf(x), out[8] = __fdividef(1, x), out[9] = cbrtf(x);
  sincosf(x, &out[10], &out[11]);
}

KERNEL variables(int* out) {
  out[0] = weights[2] + *pointer_to_counter;
  counter += 1;
  managed_total *= 2;
}

struct Shape {
  __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

KERNEL calls(int* out) {
  const Shape circle;
  const Square square;
  out[threadIdx.x] = (threadIdx.x == 0 ? circle : square).corners() * 100 + fibonacci(10);
}

KERNEL heap(int* out) {
  int* block = static_cast<int*>(malloc(2 * sizeof(int)));
  block[1] = 42;
  out[0] = block[1];
  free(block);
}

KERNEL delay(int* out) {
  for (const long long start = clock64(); clock64() - start < 2'000'000'000;) {
  }
  out[0] = 1;
}

KERNEL speak(int* out) { out[0] = printf("%s %d %.2f %c\n", "lane", -3, 1.5, 'x'); }

KERNEL insist(int* out) { assert(out[0] == 1); }

KERNEL overrun(int* out) { out[index()] = 1; }  // the overrun

KERNEL unordered(int* out) {
  __shared__ int slots[128];
  slots[threadIdx.x] = threadIdx.x + 1;
  out[threadIdx.x] = slots[127 - threadIdx.x];  // the race
}

KERNEL accumulate(int* out) { out[0] += 1; }

KERNEL assembly(int* out) { asm volatile("v_mov_b32 %0, 1" : "=v"(out[0])); }
