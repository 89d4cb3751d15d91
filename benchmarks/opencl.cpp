#include <array>
#include <cstring>
#include <stdexcept>
#include <utility>
#include <vector>

#include "benchmarks/device.hpp"
#include "mock_opencl/command_buffer_api.hpp"

namespace gpumock::bench {
namespace {

class OpenClDevice : public Device {
 public:
  explicit OpenClDevice(cl_platform_id platform) : platform_(platform) {
    CHECKED(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr));
    cl_int error = CL_SUCCESS;
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &error);
    CHECKED(error);
  }
  ~OpenClDevice() override { clReleaseContext(context_); }

  Handle create_buffer(std::size_t size) override {
    cl_int error = CL_SUCCESS;
    cl_mem created = clCreateBuffer(context_, CL_MEM_READ_WRITE, size, nullptr, &error);
    CHECKED(error);
    return created;
  }

  void release_buffer(Handle buffer) override { CHECKED(clReleaseMemObject(memory(buffer))); }

  Handle create_queue() override {
    cl_int error = CL_SUCCESS;
    cl_command_queue created = clCreateCommandQueue(context_, device_, 0, &error);
    CHECKED(error);
    return created;
  }

  void release_queue(Handle handle) override { CHECKED(clReleaseCommandQueue(queue(handle))); }

  void write_and_wait(Handle on, Handle buffer, const void* bytes, std::size_t size) override {
    CHECKED(clEnqueueWriteBuffer(queue(on), memory(buffer), CL_FALSE, 0, size, bytes, 0, nullptr,
                                 nullptr));
    CHECKED(clFinish(queue(on)));
  }

  void copy_and_wait(Handle on, Handle to, Handle from, std::size_t size) override {
    CHECKED(
        clEnqueueCopyBuffer(queue(on), memory(from), memory(to), 0, 0, size, 0, nullptr, nullptr));
    CHECKED(clFinish(queue(on)));
  }

  void run_chain(std::span<const Handle> queues, Handle to, Handle from,
                 std::size_t length) override {
    cl_event last = nullptr;
    for (std::size_t i = 0; i < length; ++i) {
      cl_command_queue next = queue(queues[i % queues.size()]);
      cl_event earlier = last;
      CHECKED(clEnqueueCopyBuffer(next, memory(from), memory(to), 0, 0, small_transfer,
                                  earlier ? 1 : 0, earlier ? &earlier : nullptr, &last));
      CHECKED(clFlush(next));
      if (earlier) CHECKED(clReleaseEvent(earlier));
    }
    CHECKED(clWaitForEvents(1, &last));
    CHECKED(clReleaseEvent(last));
  }

#define EXTENSION(name)                      \
  reinterpret_cast<decltype(opencl::name)*>( \
      clGetExtensionFunctionAddressForPlatform(platform_, #name))

  // In the revision of the default profile, so for the fake alone.
  void run_graph(Handle on, Handle to, Handle from, std::size_t nodes) override {
    cl_command_queue native = queue(on);
    cl_int error = CL_SUCCESS;
    auto* graph = EXTENSION(clCreateCommandBufferKHR)(1, &native, nullptr, &error);
    CHECKED(error);
    const auto record_copy = EXTENSION(clCommandCopyBufferKHR);
    cl_sync_point_khr last = 0;
    for (std::size_t i = 0; i < nodes; ++i) {
      const cl_sync_point_khr earlier = last;
      CHECKED(record_copy(graph, nullptr, nullptr, memory(from), memory(to), 0, 0, small_transfer,
                          i > 0 ? 1 : 0, i > 0 ? &earlier : nullptr, &last, nullptr));
    }
    CHECKED(EXTENSION(clFinalizeCommandBufferKHR)(graph));
    CHECKED(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, graph, 0, nullptr, nullptr));
    CHECKED(clFinish(native));
    CHECKED(EXTENSION(clReleaseCommandBufferKHR)(graph));
  }

#undef EXTENSION

  void fill_word(Handle on, Handle buffer, std::size_t offset) override {
    CHECKED(clEnqueueFillBuffer(queue(on), memory(buffer), "x", 1, offset, word_size, 0, nullptr,
                                nullptr));
  }
  Handle record_event(Handle on) override {
    cl_event event = nullptr;
    CHECKED(clEnqueueMarkerWithWaitList(queue(on), 0, nullptr, &event));
    return event;
  }
  void follow_event(Handle on, Handle event) override {
    auto* awaited = static_cast<cl_event>(event);
    CHECKED(clEnqueueBarrierWithWaitList(queue(on), 1, &awaited, nullptr));
  }
  void release_event(Handle event) override {
    CHECKED(clReleaseEvent(static_cast<cl_event>(event)));
  }
  void finish(Handle on) override { CHECKED(clFinish(queue(on))); }

  void use_host_block(HostMemory kind, Handle on, std::size_t size) override {
    if (kind == HostMemory::managed) {
      void* block = clSVMAlloc(context_, CL_MEM_READ_WRITE, size, 0);
      CHECKED(clEnqueueSVMMap(queue(on), CL_TRUE, CL_MAP_WRITE, block, size, 0, nullptr, nullptr));
      std::memset(block, 1, size);
      CHECKED(clEnqueueSVMUnmap(queue(on), block, 0, nullptr, nullptr));
      finish(on);
      return clSVMFree(context_, block);
    }
    const cl_mem_flags flags = kind == HostMemory::pinned ? CL_MEM_ALLOC_HOST_PTR : 0;
    cl_mem buffer = clCreateBuffer(context_, flags, size, nullptr, nullptr);
    unmap(on, buffer, std::memset(map(on, buffer, 0, size), 1, size));
    finish(on);
    release_buffer(buffer);
  }

  void map_words(Handle on, Handle buffer, std::size_t count) override {
    std::vector<void*> words(count);
    for (std::size_t i = 0; i < count; ++i) words[i] = map(on, buffer, i * word_size, word_size);
    for (void* word : words) unmap(on, buffer, word);
    finish(on);
  }

  void load_and_launch(Handle on, Handle buffer, std::size_t padding) override {
    std::string source;
    for (std::size_t i = 0; i <= padding; ++i) {
      source += "kernel void touch" + (i == 0 ? "" : std::to_string(i)) + "(global int* p) {}\n";
    }
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr);
    CHECKED(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "touch", nullptr);
    const std::size_t one = 1;
    CHECKED(clSetKernelArg(kernel, 0, sizeof buffer, static_cast<void*>(&buffer)));
    CHECKED(
        clEnqueueNDRangeKernel(queue(on), kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr));
    finish(on);
    CHECKED(clReleaseKernel(kernel));
    CHECKED(clReleaseProgram(program));
  }

  void round_trip_image(Handle on, std::size_t side, void* pixels) override {
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc desc{CL_MEM_OBJECT_IMAGE2D, side, side};
    cl_int error = CL_SUCCESS;
    cl_mem image = clCreateImage(context_, CL_MEM_READ_WRITE, &format, &desc, nullptr, &error);
    CHECKED(error);
    const std::size_t origin[3]{};
    const std::size_t region[3]{side, side, 1};
    CHECKED(clEnqueueWriteImage(queue(on), image, CL_TRUE, origin, region, 0, 0, pixels, 0, nullptr,
                                nullptr));
    CHECKED(clEnqueueReadImage(queue(on), image, CL_TRUE, origin, region, 0, 0, pixels, 0, nullptr,
                               nullptr));
    CHECKED(clReleaseMemObject(image));
  }

 private:
  static void* map(Handle on, Handle buffer, std::size_t offset, std::size_t size) {
    cl_int error = CL_SUCCESS;
    void* mapped = clEnqueueMapBuffer(queue(on), memory(buffer), CL_TRUE, CL_MAP_WRITE, offset,
                                      size, 0, nullptr, nullptr, &error);
    CHECKED(error);
    return mapped;
  }
  static void unmap(Handle on, Handle buffer, void* mapped) {
    CHECKED(clEnqueueUnmapMemObject(queue(on), memory(buffer), mapped, 0, nullptr, nullptr));
  }
  static cl_mem memory(Handle handle) { return static_cast<cl_mem>(handle); }
  static cl_command_queue queue(Handle handle) { return static_cast<cl_command_queue>(handle); }

  cl_platform_id platform_;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_opencl(const std::string& platform) {
  cl_uint count = 0;
  CHECKED(clGetPlatformIDs(0, nullptr, &count));
  std::vector<cl_platform_id> platforms(count);
  CHECKED(clGetPlatformIDs(count, platforms.data(), nullptr));
  for (cl_platform_id candidate : platforms) {
    std::array<char, 256> name{};
    CHECKED(clGetPlatformInfo(candidate, CL_PLATFORM_NAME, name.size(), name.data(), nullptr));
    if (std::string_view(name.data()).find(platform) != std::string_view::npos) {
      return std::make_unique<OpenClDevice>(candidate);
    }
  }
  throw std::runtime_error("no OpenCL platform is called " + platform);
}

}  // namespace gpumock::bench
