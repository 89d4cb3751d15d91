#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <mma.h>

#include "cases.cuh"

namespace cg = cooperative_groups;

__global__ void fill_ids(int* out) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * 30 + thread] = block * 100 + threadIdx.x + 7 * threadIdx.y + 31 * threadIdx.z;
}

CASE(three_dimensions) {
  const Array out(24 * 30);
  fill_ids<<<dim3(2, 3, 4), dim3(5, 3, 2)>>>(out);
  out.print();
}

// It is long enough to be optimised, and to use more threads of the host.
__global__ void multiply_tiles(int* out, int side) {
  __shared__ int a[16][16];
  extern __shared__ int b[];
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  int sum = 0;
  for (int tile = 0; tile < side; tile += 16) {
    a[threadIdx.y][threadIdx.x] = (row + tile + threadIdx.x) % 7;
    b[threadIdx.y * 16 + threadIdx.x] = (column * 3 + tile + threadIdx.y) % 5;
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a[threadIdx.y][k] * b[k * 16 + threadIdx.x];
    __syncthreads();
  }
  out[row * side + column] = sum;
}

CASE(shared_tiles) {
  const Array out(320 * 320);
  multiply_tiles<<<dim3(20, 20), dim3(16, 16), 1024>>>(out, 320);
  out.print();
}

__global__ void sum_in_lockstep(int* out) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = global_id();
  __syncthreads();
  if (threadIdx.x >= 32) return;
  for (int step = 32; step > 0; step /= 2) sums[threadIdx.x] += sums[threadIdx.x + step];
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

CASE(warp_with_no_syncwarp) {
  const Array out(3);
  sum_in_lockstep<<<3, 64>>>(out);
  out.print();
}

__global__ void meet_across_branches(int* out) {
  int value = threadIdx.x;
  if (threadIdx.x % 3 == 0) {
    value = __shfl_xor_sync(~0U, value * 2, 1) + 1;
    out[64] = 5;
  } else {
    value = __shfl_xor_sync(~0U, value, 1) * 3;
  }
  if (threadIdx.x % 32 < 8) {
    const auto active = cg::coalesced_threads();
    value += 1000 * active.size() + active.shfl(value, 2);
  }
  out[threadIdx.x] =
      value + cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), value, cg::plus<int>());
}

CASE(divergent_warps) {
  const Array out(65);
  meet_across_branches<<<1, 64>>>(out);
  out.print();
}

__global__ void count_under_lock(int* words) {
  while (atomicCAS(words, 0, 1) != 0) continue;
  __threadfence();
  static_cast<volatile int*>(words)[1] += global_id();
  __threadfence();
  atomicExch(words, 0);
}

CASE(lock_within_a_warp) {
  const Array words(2);
  count_under_lock<<<3, 40>>>(words);
  words.print();
}

__global__ void hand_over(int* out) {
  __shared__ int slot[32];
  for (int round = 0; round < 5; ++round) {
    if (threadIdx.x < 32) {
      slot[threadIdx.x] = round * threadIdx.x;
      asm volatile("bar.arrive 1, 96; bar.sync 2, 96;" ::: "memory");
    } else if (threadIdx.x < 96) {
      asm volatile("bar.sync 1, 96;" ::: "memory");
      out[threadIdx.x] += slot[threadIdx.x % 32];
      asm volatile("bar.arrive 2, 96;" ::: "memory");
    }
  }
}

CASE(named_barriers) {
  const Array out(96);
  hand_over<<<1, 128>>>(out);
  out.print();
}

__global__ void rotate_grid(int* values) {
  const cg::grid_group grid = cg::this_grid();
  int value = global_id();
  for (int round = 0; round < 3; ++round) {
    values[global_id()] = value;
    grid.sync();
    value += values[(global_id() + 70) % grid.size()];
    grid.sync();
  }
}

CASE(cooperative_launch) {
  const Array values(9 * 64);
  int* pointer = values;
  void* arguments[] = {&pointer};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rotate_grid), 9, 64, arguments);
  values.print();
}

__global__ void __cluster_dims__(2, 2, 1) read_neighbours(int* out) {
  __shared__ int own[32], visits;
  const cg::cluster_group cluster = cg::this_cluster();
  const int block = blockIdx.y * gridDim.x + blockIdx.x;
  own[threadIdx.x] = block * 100 + threadIdx.x;
  visits = 0;
  cluster.sync();
  atomicAdd(cluster.map_shared_rank(&visits, threadIdx.x % 3), block);
  const int seen = cluster.map_shared_rank(own, (cluster.block_rank() + 1) % 4)[31 - threadIdx.x];
  cluster.sync();
  out[block * 32 + threadIdx.x] = seen + visits * 1000;
}

CASE(clusters) {
  const Array out(16 * 32);
  read_neighbours<<<dim3(4, 4), 32>>>(out);
  out.print();
}

__global__ void stage(const int* in, int* out) {
  __shared__ int staged[24 * 30];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, staged, in, sizeof staged);
  cg::wait(block);
  out[threadIdx.x] = staged[719 - 11 * threadIdx.x];
}

CASE(asynchronous_copy) {
  const Array in(24 * 30), out(64);
  fill_ids<<<24, 30>>>(in);
  stage<<<1, 64>>>(in, out);
  out.print();
}

__global__ void multiply_fragments(float* out) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half a[256];
  for (int at = threadIdx.x; at < 256; at += 32) a[at] = at % 11 - 4;
  __syncwarp();
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 1);
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, a, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(out, sum, 16, mem_row_major);
}

CASE(tensor_cores) {
  const Array<float> out(256);
  multiply_fragments<<<1, 32>>>(out);
  out.print();
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  __device__ explicit Square(int its_side) : side(its_side) {}
  __device__ int area() const override { return side * side; }
  int side;
};
struct Both : Shape {
  __device__ Both(Shape* a, Shape* b) : first(a), second(b) {}
  __device__ ~Both() override {
    delete first;
    delete second;
  }
  __device__ int area() const override { return first->area() + second->area(); }
  Shape *first, *second;
};

__device__ Shape* shapes[8];
__global__ void make_shapes() {
  shapes[threadIdx.x] = new Both(new Square(threadIdx.x), new Both(new Square(2), new Square(3)));
}
__global__ void measure_shapes(int* out) {
  out[threadIdx.x] = shapes[threadIdx.x]->area();
  delete shapes[threadIdx.x];
}

CASE(virtual_calls_and_heap) {
  const Array out(8);
  make_shapes<<<1, 8>>>();
  measure_shapes<<<1, 8>>>(out);
  out.print();
}

__device__ void* volatile taken;
__global__ void take_too_much(int* out) { *out = (taken = malloc(size_t{1} << 30)) == nullptr; }

CASE(full_heap) {
  const Array out(1);
  take_too_much<<<1, 1>>>(out);
  out.print();
}

__device__ __noinline__ int count_down(int n, const int* outer) {
  int own[2] = {n, *outer};
  __syncthreads();
  return n == 0 ? threadIdx.x : 2 * count_down(n - 1, &own[threadIdx.x % 2]) + own[n % 2];
}
__global__ void recurse(int* out, int depth) { out[threadIdx.x] = count_down(depth, &depth); }

CASE(recursion) {
  const Array out(40);
  recurse<<<1, 40>>>(out, 6);
  out.print();
}

struct __attribute__((packed)) Link {
  char tag;
  const int* target;
};
__device__ int numbers[4] = {10, 20, 30, 40};
__constant__ int weights[2] = {2, 3};
__device__ const int* third = &numbers[2];
__device__ Link packed_link = {1, &numbers[3]};
__device__ const char* text = "text";
__managed__ int managed = 5;

__global__ void read_variables(int* out) {
  *out = managed += *third * weights[1] + *packed_link.target + text[1];
}

CASE(variables) {
  const Array out(1);
  const int given[] = {4, 7};
  cudaMemcpyToSymbol(weights, given, sizeof given);
  managed *= 2;
  read_variables<<<1, 1>>>(out);
  out.print();
  std::printf("%d\n", managed);
}

struct Table {
  int* out;
  short values[40];
};
__global__ void index_parameter(const __grid_constant__ Table table) {
  table.out[threadIdx.x] = table.values[threadIdx.x * 7 % 40];
}

// The distance leads from one allocation to another, and the first pointer lies before its own.
__global__ void rebase(int* before, const int* in, Table table) {
  before[threadIdx.x + 1] +=
      table.out[in + threadIdx.x -
                reinterpret_cast<const int*>(*reinterpret_cast<const size_t*>(table.values))];
}

CASE(parameters) {
  const Array out(40), other(40), sums(40);
  Table table{out};
  for (int index = 0; index < 40; ++index) table.values[index] = index * index;
  index_parameter<<<1, 40>>>(table);
  *reinterpret_cast<const int**>(table.values) = other;
  rebase<<<1, 40>>>(static_cast<int*>(sums) - 1, other, table);
  sums.print();
}

__global__ void greet(int* out) {
  *out = printf("%5d|%-4u|%#x|%lld|%.3f|%e|%c|%s|%.2s|%hd|%%\n", -12, 7U, 255, -(1LL << 40), 2.5F,
                1e-3, 'x', "all", "cut", short{-3});
}

CASE(printing) {
  const Array out(1);
  greet<<<1, 1>>>(out);
  out.print();
}

__global__ void spin(int* out) {
  for (const long long start = clock64(); clock64() - start < 20'000'000;) __nanosleep(100);
  *out = 1;
}

CASE(waiting_for_the_clock) {
  const Array out(1);
  spin<<<1, 1>>>(out);
  out.print();
}

__global__ void add_one(int* values) { ++values[global_id()]; }

CASE(graph) {
  const Array values(64);
  cudaGraph_t captured;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  add_one<<<2, 32, 0, cudaStreamPerThread>>>(values);
  cudaStreamEndCapture(cudaStreamPerThread, &captured);
  cudaGraphInstantiate(&executable, captured);
  for (int round = 0; round < 3; ++round) cudaGraphLaunch(executable, cudaStreamPerThread);
  values.print();
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(captured);
}

// In each iteration, other lanes skip the body.
__global__ void sort_in_step(int* out, int size) {
  __shared__ volatile int values[32];
  const int own = threadIdx.x;
  values[own] = (own * 13 + 5) % 32;
  for (int run = 2; run <= size; run *= 2) {
    for (int distance = run / 2; distance > 0; distance /= 2) {
      if ((own ^ distance) < own) continue;
      const int low = values[own], high = values[own ^ distance];
      if ((low > high) != ((own & run) == 0)) continue;
      values[own] = high;
      values[own ^ distance] = low;
    }
  }
  out[own] = values[own];
#pragma unroll 1
  for (int turn = 0; turn < size; ++turn) {
    if ((own + turn) % 2 == 1) out[own] += 100 * __popc(__activemask());
  }
}

CASE(lanes_stay_in_step_through_loops) {
  const Array out(32);
  sort_in_step<<<1, 32>>>(out, 32);
  out.print();
}
