#include <cuda.h>

#include <vector>

#include "benchmarks/engine/driver.hpp"

namespace gpumock::bench {
namespace {

class CudaDriver final : public Driver {
 public:
  CudaDriver() {
    CUcontext context = nullptr;
    require(cuInit(0), "cuInit");
    require(cuCtxCreate(&context, nullptr, 0, 0), "cuCtxCreate");
  }

  void add_buffer(std::size_t bytes) override {
    require(cuMemAlloc(&buffers_.emplace_back(), bytes), "cuMemAlloc");
  }
  void write(std::size_t offset, std::span<const std::byte> bytes) override {
    require(cuMemcpyHtoD(buffers_.back() + offset, bytes.data(), bytes.size()), "cuMemcpyHtoD");
  }
  void read(std::span<std::byte> bytes) override {
    require(cuMemcpyDtoH(bytes.data(), buffers_.back(), bytes.size()), "cuMemcpyDtoH");
  }

  void build(const Shape& shape, const std::string& text, int side) override {
    CUmodule module = nullptr;
    require(cuModuleLoadData(&module, text.c_str()), "cuModuleLoadData");
    require(cuModuleGetFunction(&kernel_, module, shape.kernel), "cuModuleGetFunction");
    side_ = side;
    for (CUdeviceptr& buffer : buffers_) arguments_.push_back(&buffer);
    arguments_.push_back(&side_);
  }

  void launch_and_wait(unsigned /*dimensions*/, const std::array<std::size_t, 2>& global,
                       const std::array<std::size_t, 2>& local) override {
    require(cuLaunchKernel(kernel_, global[0] / local[0], global[1] / local[1], 1, local[0],
                           local[1], 1, 0, nullptr, arguments_.data(), nullptr),
            "cuLaunchKernel");
    require(cuCtxSynchronize(), "cuCtxSynchronize");
  }

 private:
  std::vector<CUdeviceptr> buffers_;
  int side_ = 0;
  std::vector<void*> arguments_;
  CUfunction kernel_ = nullptr;
};

}  // namespace

std::unique_ptr<Driver> make_cuda_driver() { return std::make_unique<CudaDriver>(); }

}  // namespace gpumock::bench
