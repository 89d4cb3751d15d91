// A comment after a mistake has the rule and a part of the message. A real GPU runs those that do
// not start with "never".
#undef NDEBUG

#include <cassert>

#include "cases.cuh"

#define MISTAKE(name, threads, shared_bytes)                    \
  __global__ void name##_kernel(int* out, int* other, int one); \
  CASE(name) {                                                  \
    const Array out(64), other(64);                             \
    name##_kernel<<<2, threads, shared_bytes>>>(out, other, 1); \
  }                                                             \
  __global__ void name##_kernel(int* out, int* other, int one)

MISTAKE(global_overrun, 32, 0) {
  out[global_id() + one] = 1;  // out-of-bounds: thread 31 in block 1
}

MISTAKE(shared_overrun, 32, 0) {
  __shared__ int tile[32];
  tile[threadIdx.x + one] = 1;  // out-of-bounds: 128 of shared variable "tile"
  __syncthreads();
  out[global_id()] = tile[threadIdx.x];
}

MISTAKE(too_little_dynamic_shared, 32, 64) {
  extern __shared__ int dynamic[];
  dynamic[threadIdx.x] = 1;  // out-of-bounds: 64 of dynamic shared memory
  __syncthreads();
  out[global_id()] = dynamic[one];
}

MISTAKE(local_overrun, 1, 0) {
  int own[8] = {};
  own[out[0]] = 3;
  other[blockIdx.x] = own[7 + one];  // out-of-bounds: reads 4 bytes at offset 32
}

MISTAKE(null_pointer, 1, 0) {
  **reinterpret_cast<int**>(out) = 1;  // out-of-bounds: through a null pointer
}

MISTAKE(misaligned_vector, 1, 0) {
  *reinterpret_cast<int4*>(out + one) = {one, one, one, one};  // kernel-fault: not aligned
}

MISTAKE(trapping, 1, 0) {
  if (one == 1) asm volatile("trap;");  // kernel-fault: traps
}

MISTAKE(assertion, 4, 0) {
  assert(global_id() != 5 * one);  // kernel-fault: fails the assertion `global_id() != 5 * one`
}

__device__ __noinline__ int dive(int depth) {
  return depth == 0 ? clock()
                    : dive(depth + 1) ^ dive(depth + 2) * 3;  // kernel-fault: stack overflows
}
MISTAKE(never_ending_recursion, 1, 0) { *out = dive(one); }

MISTAKE(heap_use_after_free, 1, 0) {
  auto* volatile block = static_cast<int*>(malloc(16));
  free(block);
  *out = *block;  // use-after-release: device heap memory
}

MISTAKE(never_second_free, 1, 0) {
  void* volatile block = malloc(16);
  free(block);
  free(block);  // double-release: a second time
}

MISTAKE(never_lane_missing, 32, 0) {
  if (threadIdx.x < 16) asm volatile("bar.warp.sync -1;");  // kernel-fault: mask names a lane
  __syncthreads();
}

MISTAKE(never_enough_at_barrier, 64, 0) {
  asm volatile("bar.sync %0, 64;" ::"r"(threadIdx.x / 32 + 1));  // deadlock: too few threads
}

MISTAKE(never_unlocked, 2, 0) {
  while (static_cast<volatile int*>(out)[0] != one) continue;  // deadlock: nothing changes
}

MISTAKE(never_lacking_instruction, 1, 0) {
  asm volatile(
      "multimem.red.add.u32 [%0], 1;" ::"l"(out));  // kernel-not-run: "multimem.red.add.u32"
}
