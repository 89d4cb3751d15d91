// The cases that need OpenCL's kernels or buffers, written with the C++ bindings.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <sys/random.h>

#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>
#include <vector>

#include "cases.hpp"

namespace {

constexpr std::size_t count = 4096;
constexpr std::size_t bytes = count * sizeof(int);
constexpr const char* increment = "kernel void k(global int* v) { v[get_global_id(0)] += 1; }";

struct Gpu {
  Gpu() {
    queue.enqueueFillBuffer(buffer, 0, 0, bytes);
    queue.finish();
  }

  cl::Kernel build(const char* source) const { return {cl::Program{context, source, true}, "k"}; }

  void launch(const char* source, std::size_t items = count) const {
    cl::Kernel kernel = build(source);
    kernel.setArg(0, buffer);
    queue.enqueueNDRangeKernel(kernel, 0, items, 64);
  }

  int* map(cl_map_flags flags, std::size_t offset = 0, cl_bool blocks = CL_TRUE) const {
    return static_cast<int*>(queue.enqueueMapBuffer(buffer, blocks, flags, offset, bytes - offset));
  }

  void unmap(int* mapped) const {
    queue.enqueueUnmapMemObject(buffer, mapped);
    queue.finish();
  }

  int first() const {
    int value = -1;
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof value, &value);
    return value;
  }

  cl::Context context{CL_DEVICE_TYPE_DEFAULT};
  cl::CommandQueue queue{context};
  cl::Buffer buffer{context, CL_MEM_READ_WRITE, bytes};
};

bool use_svm(bool launches_while_mapped, bool reads_after_unmap) {
  const Gpu gpu;
  auto* values = static_cast<int*>(clSVMAlloc(gpu.context(), 0, bytes, 0));
  cl::Kernel kernel = gpu.build(increment);
  clSetKernelArgSVMPointer(kernel(), 0, values);
  gpu.queue.enqueueMapSVM(values, CL_TRUE, CL_MAP_WRITE, bytes);
  std::fill_n(values, count, 1);
  if (launches_while_mapped) gpu.queue.enqueueNDRangeKernel(kernel, 0, count);  // svm_mapped
  gpu.queue.enqueueUnmapSVM(values);
  gpu.queue.enqueueNDRangeKernel(kernel, 0, count);
  gpu.queue.finish();
  if (reads_after_unmap) read_once(values[3]);  // svm_used_after_unmap
  gpu.queue.enqueueMapSVM(values, CL_TRUE, CL_MAP_READ, bytes);
  const bool is_right = values[3] == 2;
  gpu.queue.enqueueUnmapSVM(values);
  gpu.queue.finish();
  clSVMFree(gpu.context(), values);
  return is_right;
}

// A buffer over the program's own memory, with a kernel that adds 1 to each element.
struct Wrapped : Gpu {
  explicit Wrapped(std::size_t elements) : host(elements, 5) {
    buffer = {context, CL_MEM_USE_HOST_PTR, elements * sizeof(int), host.data()};
  }
  Wrapped(const Wrapped&) = delete;
  Wrapped& operator=(const Wrapped&) = delete;
  ~Wrapped() { queue.finish(); }

  void add_one() const { launch(increment, host.size()); }  // add_one

  std::vector<int> host;
};

bool refill_host_memory(bool has_bug, std::size_t elements) {
  Wrapped gpu(elements);
  const std::size_t size = elements * sizeof(int);
  gpu.add_one();
  gpu.queue.enqueueReadBuffer(gpu.buffer, CL_TRUE, 0, size, gpu.host.data());
  gpu.host[0] += 10;
  if (!has_bug) gpu.queue.enqueueWriteBuffer(gpu.buffer, CL_TRUE, 0, 4, gpu.host.data());
  gpu.add_one();
  return gpu.first() == 17;
}

const Cases cases = {
    {"host_memory_read_with_no_map",
     [](bool has_bug) {
       const Wrapped gpu(count);
       gpu.add_one();
       gpu.queue.finish();
       if (!has_bug) gpu.unmap(gpu.map(CL_MAP_READ));
       return read_once(gpu.host[count / 2]) == 6;  // host_memory_read_with_no_map
     }},
    {"stale_host_memory_overwritten",
     [](bool has_bug) {
       Wrapped gpu(count);
       gpu.add_one();
       gpu.queue.finish();
       if (has_bug) read_once(gpu.host[count / 2]);  // stale_host_memory_overwritten
       std::fill(gpu.host.begin(), gpu.host.end(), 8);
       gpu.queue.enqueueWriteBuffer(gpu.buffer, CL_TRUE, 0, bytes, gpu.host.data());
       gpu.add_one();
       return gpu.first() == 9;
     }},
    {"host_memory_mapped_in_part",
     [](bool has_bug) {
       const Wrapped gpu(count);
       gpu.add_one();
       gpu.unmap(gpu.map(CL_MAP_READ, has_bug ? bytes * 3 / 4 : 0));
       return read_once(gpu.host[count / 3]) == 6;  // host_memory_mapped_in_part
     }},
    {"host_memory_filled_by_a_system_call",
     [](bool has_bug) {
       const Wrapped gpu(count);
       gpu.add_one();
       gpu.queue.finish();
       if (has_bug) read_once(gpu.host[count / 2]);  // host_memory_filled_by_a_system_call
       int* mapped = gpu.map(CL_MAP_WRITE_INVALIDATE_REGION);
       const bool is_filled = getrandom(mapped, bytes, 0) == bytes;
       gpu.unmap(mapped);
       return is_filled;
     }},
    {"host_memory_cleared_between_launches",
     [](bool has_bug) {
       Wrapped gpu(count);
       gpu.add_one();
       gpu.queue.finish();
       std::fill(gpu.host.begin(), gpu.host.end(), 0);
       const char* starts_afresh =
           "kernel void k(volatile global int* v) { v += get_global_id(0); *v = 0; *v += 1; }";
       gpu.launch(has_bug ? increment : starts_afresh);  // host_memory_cleared_between_launches
       return gpu.first() == 1;
     }},
    {"host_memory_changed_before_its_map",
     [](bool has_bug) {
       Wrapped gpu(count);
       gpu.first();
       if (has_bug) gpu.host[0] = 7;
       int* mapped = gpu.map(CL_MAP_WRITE);  // host_memory_changed_before_its_map
       if (!has_bug) mapped[0] = 7;
       gpu.unmap(mapped);
       return gpu.first() == 7;
     }},
    {"small_host_memory_changed", [](bool has_bug) { return refill_host_memory(has_bug, 64); }},
    {"large_host_memory_changed",
     [](bool has_bug) { return refill_host_memory(has_bug, 1 << 18); }},
    {"host_memory_changed_beside_a_kernel",
     [](bool has_bug) {
       Wrapped gpu(count);
       gpu.first();
       gpu.host[has_bug ? 0 : 64] = 0;
       gpu.launch(increment, 64);  // host_memory_changed_beside_a_kernel
       return gpu.first() == 6;
     }},
    {"stencil_reads_past_the_end",
     [](bool has_bug) {
       const Gpu gpu;
       const char* source =
           "kernel void k(global int* v) { if (v[get_global_id(0) + 1] == 7) v[0] = 1; }";
       gpu.launch(source, has_bug ? count : count - 64);  // stencil_reads_past_the_end
       return gpu.first() == 0;
     }},
    {"barrier_in_a_branch",
     [](bool has_bug) {
       const Gpu gpu;
       const std::string id = has_bug ? "get_local_id(0)" : "get_group_id(0)";
       const std::string source = "kernel void k(global int* v) { if (" + id +
                                  " < 9) barrier(CLK_LOCAL_MEM_FENCE); v[get_global_id(0)] = 1; }";
       gpu.launch(source.c_str());  // barrier_in_a_branch
       return gpu.first() == 1;
     }},
    {"program_built_by_the_cpp_bindings",
     [](bool has_bug) {
       const Gpu gpu;
       gpu.launch(increment, has_bug ? count + 64 : count);  // program_built_by_the_cpp_bindings
       return gpu.first() == 1;
     }},
    {"kernel_reads_a_mapped_buffer",
     [](bool has_bug) {
       const Gpu gpu;
       int* mapped = gpu.map(CL_MAP_WRITE, has_bug ? 0 : bytes / 2);
       gpu.launch(increment, count / 2);  // kernel_reads_a_mapped_buffer
       gpu.unmap(mapped);
       return gpu.first() == 1;
     }},
    {"copy_reads_a_mapped_buffer",
     [](bool has_bug) {
       const Gpu gpu;
       int* mapped = gpu.map(has_bug ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ);
       const int value = gpu.first();  // copy_reads_a_mapped_buffer
       gpu.unmap(mapped);
       return value == 0;
     }},
    {"pointer_used_after_unmap",
     [](bool has_bug) {
       const Gpu gpu;
       int* mapped = gpu.map(CL_MAP_READ);
       int* again = has_bug ? nullptr : gpu.map(CL_MAP_READ);
       gpu.unmap(mapped);
       const int value = read_once(mapped[3]);  // pointer_used_after_unmap
       if (again) gpu.unmap(again);
       return value == 0;
     }},
    {"pointer_used_before_map_ends",
     [](bool has_bug) {
       const Gpu gpu;
       int* mapped = gpu.map(CL_MAP_READ, 0, CL_FALSE);
       if (!has_bug) gpu.queue.finish();
       const int value = read_once(mapped[3]);  // pointer_used_before_map_ends
       gpu.unmap(mapped);
       return value == 0;
     }},
    {"svm_mapped", [](bool has_bug) { return use_svm(has_bug, false); }},
    {"svm_used_after_unmap", [](bool has_bug) { return use_svm(false, has_bug); }},
    {"host_block_freed_under_its_buffer",
     [](bool has_bug) {
       const Gpu gpu;
       void* block = std::calloc(1, bytes);
       const cl::Buffer wrapper{gpu.context, CL_MEM_USE_HOST_PTR, bytes, block};
       if (has_bug) std::free(block);  // host_block_freed_under_its_buffer
       gpu.queue.enqueueCopyBuffer(wrapper, gpu.buffer, 0, 0, bytes);
       gpu.queue.finish();
       if (!has_bug) std::free(block);
       return true;
     }},
    {"host_block_freed_under_a_command",
     [](bool has_bug) {
       const Gpu gpu;
       void* block = std::calloc(1, bytes);
       const cl::Buffer wrapper{gpu.context, CL_MEM_USE_HOST_PTR, bytes, block};
       gpu.queue.enqueueCopyBuffer(wrapper, gpu.buffer, 0, 0, bytes);
       if (!has_bug) gpu.queue.finish();
       std::free(block);  // host_block_freed_under_a_command
       return gpu.queue.finish() == CL_SUCCESS;
     }},
    {"host_block_freed_under_an_unmap",
     [](bool has_bug) {
       const Gpu gpu;
       void* block = std::calloc(1, bytes);
       const cl::Buffer wrapper{gpu.context, CL_MEM_USE_HOST_PTR, bytes, block};
       const cl_map_flags flags = has_bug ? CL_MAP_WRITE : CL_MAP_READ;
       void* mapped = gpu.queue.enqueueMapBuffer(wrapper, CL_TRUE, flags, 0, bytes);
       gpu.queue.enqueueUnmapMemObject(wrapper, mapped);  // host_block_freed_under_an_unmap
       std::free(block);
       return gpu.queue.finish() == CL_SUCCESS;
     }},
    {"sum_without_atomics",
     [](bool has_bug) {
       const Gpu gpu;
       const char* plain = "kernel void k(global int* v) { v[0] += 2; }";
       const char* atomic = "kernel void k(global int* v) { atomic_add(v, 2); }";
       gpu.launch(has_bug ? plain : atomic);  // sum_without_atomics
       return gpu.first() == 2 * count;
     }},
    {"svm_of_other_context",
     [](bool has_bug) {
       const Gpu gpu;
       const Gpu other;
       cl_context owner = (has_bug ? other : gpu).context();
       void* values = clSVMAlloc(owner, 0, bytes, 0);
       gpu.queue.enqueueWriteBuffer(gpu.buffer, CL_TRUE, 0, sizeof values, &values);
       const char* source = "kernel void k(global ulong* v) { *(global int*)v[0] = 1; }";
       gpu.launch(source);  // svm_of_other_context
       gpu.queue.finish();
       clSVMFree(owner, values);
       return true;
     }},
    {"slow_thread_signals_an_event",
     [](bool has_bug) {
       const Gpu gpu;
       cl::UserEvent loaded{gpu.context};
       std::promise<void> has_waited;
       std::thread loader{[&] {
         if (has_bug) has_waited.get_future().wait();
         if (!has_bug) std::this_thread::sleep_for(std::chrono::milliseconds(200));
         loaded.setStatus(CL_COMPLETE);
       }};
       const cl_int code = loaded.wait();  // slow_thread_signals_an_event
       has_waited.set_value();
       loader.join();
       return code == CL_SUCCESS;
     }},
};

}  // namespace

int main(int argument_count, char** arguments) {
  return run_case(cases, argument_count, arguments);
}
