#include <array>
#include <stdexcept>
#include <utility>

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

 private:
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
