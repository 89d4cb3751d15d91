// The cases that need CUDA's kernels, or what only CUDA has.
#include <cuda_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>
#include <vector>

#include "cases.hpp"

constexpr int count = 4096;
constexpr size_t bytes = count * sizeof(int);
constexpr int threads = 256;
constexpr int blocks = count / threads;

__device__ int index_of_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void set(int* to, int value) { to[index_of_thread()] = value; }
__global__ void add(int* to, const int* from) { to[index_of_thread()] += from[index_of_thread()]; }
__global__ void tally(int* bins) { atomicAdd(&bins[index_of_thread() % 8], 1); }
__global__ void keep_word(int* to, int* word, bool is_pointer) {
  *to = is_pointer ? *word : static_cast<int>(reinterpret_cast<size_t>(word));  // keep_word
}
__global__ void await(volatile int* flag, int* to) {
  while (*flag == 0) continue;
  *to = 1;
}

__global__ void sample(int* to, cudaTextureObject_t texture) {
  *to = tex2D<int>(texture, 0, 0);  // texture_over_freed_array
}
__global__ void sum_reals(float* sum) { atomicAdd(sum, 1.0F); }
__global__ void count_for_all(int* counter) { atomicAdd_system(counter, 1); }
__global__ void load_atomically(int* to, const int* from) {
  asm volatile("ld.relaxed.gpu.b32 %0, [%1];"
               : "=r"(to[index_of_thread()])
               : "l"(from + index_of_thread()));
}
__global__ void tell(volatile int* flag, int value) {
  __threadfence_system();
  *flag = value;
}
__global__ void send(volatile int* message) {
  for (int index = 1; index < count; ++index) message[index] = 5;
  __threadfence_system();
  message[0] = 1;
}

struct Device {
  Device() { cudaMalloc(&data, bytes); }
  ~Device() { cudaFree(data); }
  int first() const {
    int value = -1;
    cudaDeviceSynchronize();
    cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost);
    return value;
  }

  int* data = nullptr;
};

struct Managed {
  explicit Managed(int elements = count) : Managed(elements, elements) {}
  Managed(int elements, int zeroed) {
    cudaMallocManaged(&data, elements * sizeof(int));
    std::fill_n(data, zeroed, 0);
  }
  ~Managed() { cudaFree(data); }

  int* data = nullptr;
};

struct Stream {
  Stream() { cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking); }
  ~Stream() {
    cudaStreamSynchronize(handle);
    cudaStreamDestroy(handle);
  }
  operator cudaStream_t() const { return handle; }

  cudaStream_t handle = nullptr;
};

bool poll_a_kernels_flag(bool has_bug, int flag_elements) {
  const Managed data;
  const Managed flag(flag_elements);
  const Stream stream;
  set<<<blocks, threads, 0, stream>>>(data.data, 5);
  if (has_bug) read_once(data.data[2000]);  // poll_a_kernels_flag
  set<<<1, 1, 0, stream>>>(flag.data, 1);
  while (read_once(*flag.data) == 0) continue;
  return data.data[2000] == 5;
}

int* freed_address() { return Device().data; }

// In a thread, whose stack then keeps no copy of the address.
void lose_an_allocation() {
  std::thread([] {
    void* lost = nullptr;
    cudaMalloc(&lost, bytes);  // lose_an_allocation
  }).join();
}

const Cases cases = {
    {"memset_beside_kernel",
     [](bool has_bug) {
       const Device a;
       const Stream stream;
       cudaMemset(a.data, 0, bytes);
       if (!has_bug) cudaDeviceSynchronize();
       set<<<blocks, threads, 0, stream>>>(a.data, 1);  // memset_beside_kernel
       return a.first() == 1;
     }},
    {"pool_block_reused_on_other_stream",
     [](bool has_bug) {
       const Device block;
       const Device sum;
       const Stream main_stream;
       const Stream side;
       cudaMemset(block.data, 0, bytes);
       cudaMemset(sum.data, 0, bytes);
       cudaDeviceSynchronize();
       add<<<blocks, threads, 0, side>>>(sum.data, block.data);
       if (!has_bug) cudaStreamSynchronize(side);
       set<<<blocks, threads, 0, main_stream>>>(block.data, 2);  // block reused
       return sum.first() == 0;
     }},
    {"managed_read_before_kernel_ends",
     [](bool has_bug) {
       const Managed values;
       set<<<blocks / 2, threads>>>(values.data, 1);
       values.data[count / 2] = 2;
       if (!has_bug) cudaDeviceSynchronize();
       return read_once(values.data[7]) == 1;  // managed_read_before_kernel_ends
     }},
    {"managed_scalar_before_kernel_ends",
     [](bool has_bug) {
       const Managed result(1);
       set<<<1, 1>>>(result.data, 1);
       if (!has_bug) cudaDeviceSynchronize();
       return read_once(*result.data) == 1;  // managed_scalar_before_kernel_ends
     }},
    {"managed_input_changed_under_kernel",
     [](bool has_bug) {
       const Managed sum;
       const Managed input;
       add<<<1, threads>>>(sum.data, input.data);
       add<<<blocks - 1, threads>>>(sum.data, input.data);
       // The second shares a page with what the kernel reads.
       input.data[has_bug ? 0 : count - threads] = 1;  // managed_input_changed_under_kernel
       return read_once(input.data[1]) == 0;
     }},
    {"host_polls_a_kernels_flag", [](bool has_bug) { return poll_a_kernels_flag(has_bug, 1); }},
    {"host_polls_a_kernels_word", [](bool has_bug) { return poll_a_kernels_flag(has_bug, count); }},
    {"host_polls_a_flag_before_its_data",
     [](bool has_bug) {
       const Managed message;
       const Stream stream;
       send<<<1, 1, 0, stream>>>(message.data);
       while (!has_bug && read_once(*message.data) == 0) continue;
       message.data[9] = 0;  // host_polls_a_flag_before_its_data
       return message.data[2000] == 5;
     }},
    {"host_launches_until_a_flag_is_set",
     [](bool has_bug) {
       const Managed found(1);
       for (int round = 0; read_once(*found.data) == 0; ++round) {  // launches until found
         has_bug ? set<<<1, 1>>>(found.data, round / 5) : tell<<<1, 1>>>(found.data, round / 5);
       }
       return cudaDeviceSynchronize() == cudaSuccess;
     }},
    {"host_looks_at_a_flag_and_then_waits",
     [](bool has_bug) {
       const Managed done(1);
       has_bug ? set<<<1, 1>>>(done.data, 1) : tell<<<1, 1>>>(done.data, 1);
       if (read_once(*done.data) == 0) cudaDeviceSynchronize();  // looks and then waits
       return *done.data == 1;
     }},
    {"managed_read_behind_a_small_fill",
     [](bool has_bug) {
       const Managed counter(1);
       const Managed values;
       cudaMemsetAsync(counter.data, 0, sizeof(int));
       set<<<blocks, threads>>>(values.data, 1);
       if (!has_bug) cudaDeviceSynchronize();
       return read_once(values.data[7]) == 1;  // managed_read_behind_a_small_fill
     }},
    {"managed_counters_never_zeroed",
     [](bool has_bug) {
       const Managed counters(8, has_bug ? 0 : 8);
       tally<<<1, 8>>>(counters.data);  // managed_counters_never_zeroed
       cudaDeviceSynchronize();
       return *counters.data == 1;
     }},
    {"managed_sum_before_kernel_ends",
     [](bool has_bug) {
       const Managed sum(1);
       float* const real = reinterpret_cast<float*>(sum.data);
       sum_reals<<<blocks, threads>>>(real);
       if (!has_bug) cudaDeviceSynchronize();
       return read_once(*real) == count;  // managed_sum_before_kernel_ends
     }},
    {"host_adds_beside_a_kernel",
     [](bool has_bug) {
       const Managed counters(8);
       has_bug ? tally<<<1, 8>>>(counters.data) : count_for_all<<<1, 1>>>(counters.data);
       __atomic_add_fetch(counters.data, 1, __ATOMIC_SEQ_CST);  // host_adds_beside_a_kernel
       cudaDeviceSynchronize();
       return *counters.data == 2;
     }},
    {"host_reads_what_atomics_read",
     [](bool has_bug) {
       const Device a;
       const Managed shared(8);
       has_bug ? tally<<<1, 8>>>(shared.data) : load_atomically<<<1, 8>>>(a.data, shared.data);
       return read_once(shared.data[1]) == 0;  // host_reads_what_atomics_read
     }},
    {"managed_bins_never_zeroed",
     [](bool has_bug) {
       const Managed bins(count, has_bug ? 0 : 8);
       tally<<<blocks, threads>>>(bins.data);  // managed_bins_never_zeroed
       cudaDeviceSynchronize();
       return *bins.data == count / 8;
     }},
    {"managed_input_half_written",
     [](bool has_bug) {
       const Managed sum;
       const Managed input(count, count / 2);
       const int used = has_bug ? blocks : blocks / 2;
       add<<<used, threads>>>(sum.data, input.data);  // managed_input_half_written
       cudaDeviceSynchronize();
       std::fill_n(input.data, count, 0);
       add<<<blocks, threads>>>(sum.data, input.data);
       return cudaDeviceSynchronize() == cudaSuccess;
     }},
    {"kernel_waits_for_host",
     [](bool has_bug) {
       const Device a;
       const Managed flag(1);
       const Stream stream;
       await<<<1, 1, 0, stream>>>(flag.data, a.data);  // kernel_waits_for_host
       usleep(20'000);
       if (!has_bug) *static_cast<volatile int*>(flag.data) = 1;
       return a.first() == 1;
     }},
    {"registered_memory_freed",
     [](bool has_bug) {
       void* block = std::calloc(1, bytes);
       cudaHostRegister(block, bytes, 0);
       if (has_bug) std::free(block);  // registered_memory_freed
       cudaHostUnregister(block);
       if (!has_bug) std::free(block);
       return true;
     }},
    {"singleton",
     [](bool has_bug) {
       static const Device* cache = new Device;
       if (has_bug) lose_an_allocation();
       return cache->data != nullptr;
     }},
    {"exit_with_live_locals",
     [](bool has_bug) -> bool {
       const Device a;
       const Stream stream;
       if (has_bug) lose_an_allocation();
       std::exit(0);
     }},
    {"bins_never_zeroed",
     [](bool has_bug) {
       const Device bins;
       if (!has_bug) cudaMemset(bins.data, 0, bytes);
       tally<<<blocks, threads>>>(bins.data);  // bins_never_zeroed
       return bins.first() == count / 8;
     }},
    {"memory_of_other_device",
     [](bool has_bug) {
       cudaSetDevice(1);
       const Device far;
       cudaSetDevice(0);
       if (!has_bug) cudaDeviceEnablePeerAccess(1, 0);
       set<<<blocks, threads>>>(far.data, 1);  // memory_of_other_device
       return far.first() == 1;
     }},
    {"kernel_is_given_pageable_memory",
     [](bool has_bug) {
       std::vector<int> values(count);
       if (!has_bug) cudaHostRegister(values.data(), bytes, 0);
       set<<<blocks, threads>>>(values.data(), 1);  // kernel_is_given_pageable_memory
       cudaDeviceSynchronize();
       if (!has_bug) cudaHostUnregister(values.data());
       return values[0] == 1;
     }},
    {"seed_equals_freed_address",
     [](bool has_bug) {
       int* const seed = freed_address();
       const Device a;
       keep_word<<<1, 1>>>(a.data, seed, has_bug);
       return a.first() == static_cast<int>(reinterpret_cast<size_t>(seed));
     }},
    {"stale_argument_unused",
     [](bool has_bug) {
       const Device a;
       int* stale = nullptr;
       cudaMallocAsync(&stale, bytes, nullptr);
       set<<<blocks, threads>>>(stale, 1);
       cudaFreeAsync(stale, nullptr);
       keep_word<<<1, 1>>>(a.data, stale, has_bug);
       return cudaDeviceSynchronize() == cudaSuccess;
     }},
    {"texture_over_freed_array",
     [](bool has_bug) {
       const Device a;
       const int texel = 7;
       const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
       cudaResourceDesc resource{cudaResourceTypeArray};
       cudaArray_t& array = resource.res.array.array;
       cudaMallocArray(&array, &format, 1, 1);
       cudaMemcpy2DToArray(array, 0, 0, &texel, 4, 4, 1, cudaMemcpyHostToDevice);
       const cudaTextureDesc sampling{};
       cudaTextureObject_t texture = 0;
       cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
       if (has_bug) cudaFreeArray(array);
       sample<<<1, 1>>>(a.data, texture);
       const bool is_right = a.first() == texel;
       cudaDestroyTextureObject(texture);
       if (!has_bug) cudaFreeArray(array);
       return is_right;
     }},
    {"worker_forked_after_init",
     [](bool has_bug) {
       if (has_bug) cudaFree(nullptr);
       if (fork() == 0) {
         void* memory = nullptr;
         if (cudaMalloc(&memory, 4) == cudaSuccess) cudaFree(memory);  // worker_forked_after_init
         _exit(memory ? 0 : 1);
       }
       int status = -1;
       wait(&status);
       return status == 0;
     }},
};

int main(int argument_count, char** arguments) {
  return run_case(cases, argument_count, arguments);
}
