#include <CL/cl.h>

#include <algorithm>
#include <random>
#include <vector>

#include "benchmarks/engine/driver.hpp"

namespace gpumock::bench {
namespace {

template <typename Create, typename... Arguments>
auto created(const char* call, Create create, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  auto object = create(arguments..., &code);
  require(code, call);
  return object;
}

class OpenClDriver final : public Driver {
 public:
  OpenClDriver() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    require(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "clGetDeviceIDs");
    context_ = created("clCreateContext", clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue_ = created("clCreateCommandQueue", clCreateCommandQueue, context_, device, 0);
  }

  void add_buffer(std::size_t bytes) override {
    buffers_.push_back(
        created("clCreateBuffer", clCreateBuffer, context_, CL_MEM_READ_WRITE, bytes, nullptr));
  }
  void write(std::size_t offset, std::span<const std::byte> bytes) override {
    require(clEnqueueWriteBuffer(queue_, buffers_.back(), CL_TRUE, offset, bytes.size(),
                                 bytes.data(), 0, nullptr, nullptr),
            "clEnqueueWriteBuffer");
  }
  void read(std::span<std::byte> bytes) override {
    require(clEnqueueReadBuffer(queue_, buffers_.back(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                nullptr, nullptr),
            "clEnqueueReadBuffer");
  }

  void build(const Shape& shape, const std::string& text, int side) override {
    const char* source = text.c_str();
    cl_program program = created("clCreateProgramWithSource", clCreateProgramWithSource, context_,
                                 1, &source, nullptr);
    require(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
    kernel_ = created("clCreateKernel", clCreateKernel, program, shape.kernel);
    cl_uint index = 0;
    for (cl_mem buffer : buffers_) set(index++, buffer);
    set(index++, side);
    if (!shape.reads_image()) return;
    std::vector<cl_uint> pixels(static_cast<std::size_t>(side) * side);
    std::ranges::generate(pixels, std::minstd_rand());
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    set(index,
        created("clCreateImage2D", clCreateImage2D, context_,
                CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, side, side, 0, pixels.data()));
  }

  void launch_and_wait(unsigned dimensions, const std::array<std::size_t, 2>& global,
                       const std::array<std::size_t, 2>& local) override {
    require(clEnqueueNDRangeKernel(queue_, kernel_, dimensions, nullptr, global.data(),
                                   local.data(), 0, nullptr, nullptr),
            "clEnqueueNDRangeKernel");
    require(clFinish(queue_), "clFinish");
  }

 private:
  template <typename T>
  void set(cl_uint index, const T& value) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the argument may be a handle
    require(clSetKernelArg(kernel_, index, sizeof value, &value), "clSetKernelArg");
  }

  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  std::vector<cl_mem> buffers_;
  cl_kernel kernel_ = nullptr;
};

}  // namespace

std::unique_ptr<Driver> make_opencl_driver() { return std::make_unique<OpenClDriver>(); }

}  // namespace gpumock::bench
