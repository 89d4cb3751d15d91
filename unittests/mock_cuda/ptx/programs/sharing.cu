// Threads that share memory. Each case is correct, and has a twin with `bad` set, whose name starts
// with "never". A comment has the twin's rule, and a part of its message.
#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>

#include "cases.cuh"

namespace cg = cooperative_groups;

template <bool bad>
void launch_twin(void (*kernel)(int*, int*, int*, bool)) {
  const Array out(256), flags(8);
  int* fresh = nullptr;
  cudaMalloc(&fresh, 256 * sizeof(int));
  cudaLaunchAttribute attribute{cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  const cudaLaunchConfig_t config{2, 64, 0, nullptr, &attribute, 1};
  cudaLaunchKernelEx(&config, kernel, static_cast<int*>(out), static_cast<int*>(flags), fresh, bad);
  out.print();
  cudaFree(fresh);
}

#define TWINS(name, ...)                                             \
  __global__ void __VA_ARGS__ name##_kernel(int*, int*, int*, bool); \
  CASE(name) { launch_twin<false>(name##_kernel); }                  \
  CASE(never_##name) { launch_twin<true>(name##_kernel); }           \
  __global__ void __VA_ARGS__ name##_kernel(int* out, int* flags, int* fresh, bool bad)

TWINS(lanes_exchange) {
  __shared__ int tile[64];
  tile[threadIdx.x] = global_id();
  if (!bad) __syncwarp();
  out[global_id()] = tile[threadIdx.x ^ 1];  // kernel-race: thread 0 in block 0 reads
}

TWINS(warps_exchange) {
  __shared__ int tile[64];
  tile[threadIdx.x] = global_id();
  __syncwarp();
  out[global_id()] = tile[threadIdx.x ^ (bad ? 32 : 16)];  // kernel-race: thread 32 in block 0
}

TWINS(half_warps_exchange) {
  __shared__ int tile[64];
  tile[threadIdx.x] = global_id();
  if (threadIdx.x >= 16) return;
  __syncwarp(0xffff);
  out[global_id()] = tile[threadIdx.x ^ (bad ? 32 : 8)];  // kernel-race: thread 32 in block 0
}

TWINS(volatile_reduction) {
  __shared__ int tile[64];
  volatile int* sums = tile;
  sums[threadIdx.x] = global_id();
  if (!bad) __syncthreads();
  if (threadIdx.x >= 32) return;
  for (int step = 32; step > 0; step /= 2) {
    if (threadIdx.x < step)
      sums[threadIdx.x] += sums[threadIdx.x + step];  // kernel-race: thread 32
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

TWINS(last_block_sums) {
  __shared__ bool is_last;
  fresh[global_id()] = global_id();
  if (!bad) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(reinterpret_cast<unsigned*>(flags), 9) == 1;
  __syncthreads();
  if (is_last)
    out[threadIdx.x] = fresh[threadIdx.x] + fresh[threadIdx.x + 64];  // kernel-race: in block 1
}

TWINS(fence_of_the_right_scope) {
  volatile int* flag = flags;
  if (global_id() == 64) {
    fresh[0] = 7;
    bad ? __threadfence_block() : __threadfence();
    *flag = 1;
  }
  if (global_id() != 0) return;
  while (*flag == 0) continue;
  __threadfence();
  out[0] = fresh[0];  // kernel-race: which thread 0 in block 1 writes
}

TWINS(compaction_in_place) {
  volatile int* flag = flags;
  int value = bad ? 0 : out[global_id()];
  __syncthreads();
  if (global_id() == 0) *flag = 1;
  if (bad) value = out[global_id()];
  if (blockIdx.x == 0) return static_cast<void>(out[128 + threadIdx.x] = value + 1);
  while (*flag == 0) continue;
  out[threadIdx.x] = value + 2;  // kernel-race: which thread 0 in block 0 reads
}

TWINS(release_and_acquire) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> flag(*flags);
  if (global_id() == 127) {
    fresh[0] = 7;
    flag.store(1, bad ? cuda::memory_order_relaxed : cuda::memory_order_release);
  }
  if (global_id() != 0) return;
  while (flag.load(cuda::memory_order_acquire) == 0) continue;
  out[0] = fresh[0];  // kernel-race: which thread 63 in block 1 writes
}

TWINS(compare_and_swap_loop) {
  for (int old = *out, seen = ~old; old != seen;) {
    seen = old;
    old = atomicCAS(out, seen, seen + 3);
  }
  if (bad) out[1] += 3;  // kernel-race: offset 4
}

TWINS(producer_and_consumer) {
  __shared__ int tile[32];
  if (threadIdx.x < 32) {
    if (!bad) tile[threadIdx.x] = global_id();
    asm volatile("bar.arrive 1, 64;" ::: "memory");
    if (bad) tile[threadIdx.x] = global_id();
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[global_id()] = tile[threadIdx.x - 32];  // kernel-race: thread 32 in block 0
  }
}

TWINS(barrier_object) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int tile[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  tile[threadIdx.x] = global_id();
  auto token = barrier.arrive();
  if (!bad) barrier.wait(std::move(token));
  out[global_id()] = tile[63 - threadIdx.x];  // kernel-race: shared variable "tile"
}

TWINS(grid_barrier) {
  fresh[global_id()] = global_id();
  bad ? __syncthreads() : cg::this_grid().sync();
  out[global_id()] = fresh[127 - global_id()];  // kernel-race: in block 1
}

TWINS(cluster_barrier, __cluster_dims__(2)) {
  __shared__ int tile[64];
  const cg::cluster_group cluster = cg::this_cluster();
  cluster.sync();
  tile[threadIdx.x] = global_id();
  if (!bad) cluster.sync();
  out[global_id()] =
      cluster.map_shared_rank(tile, blockIdx.x ^ 1)[threadIdx.x];  // kernel-race: in block 1
  cluster.sync();
}

TWINS(shared_counters) {
  __shared__ int counts[4];
  if (threadIdx.x < 4 && !bad) counts[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&counts[threadIdx.x % 4], 1);  // uninitialized-read: shared variable "counts"
  __syncthreads();
  out[global_id()] = counts[threadIdx.x % 4];
}

TWINS(lanes_beyond_the_end) {
  if (global_id() < 100) fresh[global_id()] = 1;
  __syncthreads();
  const int value = fresh[global_id()];  // uninitialized-read: thread 36 in block 1
  const int next = __shfl_down_sync(~0U, value, 1);
  out[global_id()] = global_id() < (bad ? 100 : 99) ? value + next : 0;
}
