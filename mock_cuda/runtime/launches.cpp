#include <array>

#include "core/sim/unread_errors.hpp"
#include "mock_cuda/runtime/abi/entry_points.hpp"
#include "mock_cuda/runtime/gates.hpp"
#include "mock_cuda/runtime/registry.hpp"

namespace gpumock::cudart {
namespace {

// <<<>>> pushes its configuration before its arguments are evaluated, and they may launch too.
// It has no destructor, because static destructors launch after the main thread's have run.
struct Configurations {
  std::array<cudaLaunchConfig_t, 64> stack;
  size_t depth = 0;
};
thread_local Configurations configurations;

Result<> check_axes_as_cuda_12(const char* what, const dim3& size, int first_limit) {
  const std::array sizes{size.x, size.y, size.z};
  for (int axis = 0; axis < 3; ++axis) {
    const unsigned most =
        TRY(ask(&Driver::cuDeviceGetAttribute, first_limit + axis, current_device()));
    REQUIRE(sizes[axis] > 0 && sizes[axis] <= most, cudaErrorInvalidConfiguration,
            "the {} is {} x {} x {}, but dimension {} must be from 1 to {}", what, size.x, size.y,
            size.z, axis, most);
  }
  return {};
}

// CUDA 12 checks the device's limits itself, with a code of its own. CUDA 13 leaves it to the
// driver.
Result<CUkernel> kernel_to_launch(const void* function, const dim3& grid, const dim3& block) {
  CUkernel kernel = TRY(kernel_of(function));
  if (major_version() != 12) return kernel;
  TRY(check_axes_as_cuda_12("grid", grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X));
  TRY(check_axes_as_cuda_12("block", block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X));
  const size_t threads = size_t{block.x} * block.y * block.z;
  const size_t most = TRY(ask(&Driver::cuDeviceGetAttribute,
                              CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, current_device()));
  REQUIRE(threads <= most, cudaErrorInvalidConfiguration,
          "the block has {} threads, but the device takes at most {}", threads, most);
  return kernel;
}

}  // namespace

Result<> launch_kernel_ex(const cudaLaunchConfig_t* given_config, const void* function,
                          void** arguments) {
  const cudaLaunchConfig_t& p = TRY(given(given_config, "config"));
  const CUlaunchConfig config{p.gridDim.x,
                              p.gridDim.y,
                              p.gridDim.z,
                              p.blockDim.x,
                              p.blockDim.y,
                              p.blockDim.z,
                              static_cast<unsigned>(p.dynamicSmemBytes),
                              p.stream,
                              as<CUlaunchAttribute*>(p.attrs),
                              p.numAttrs};
  return driver(&Driver::cuLaunchKernelEx, &config,
                TRY(kernel_to_launch(function, p.gridDim, p.blockDim)), arguments, nullptr);
}

Result<> launch_kernel(const void* function, dim3 grid, dim3 block, void** arguments,
                       size_t shared_bytes, cudaStream_t stream) {
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream};
  return launch_kernel_ex(&config, function, arguments);
}

Result<> launch_cooperative_kernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                   size_t shared_bytes, cudaStream_t stream) {
  return driver(&Driver::cuLaunchCooperativeKernel, TRY(kernel_to_launch(function, grid, block)),
                grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes, stream, arguments);
}

#pragma GCC visibility push(default)
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  // An argument that threw has left its entry behind, so the oldest are overwritten.
  configurations.stack[configurations.depth++ % configurations.stack.size()] = {
      grid, block, shared_bytes, stream};
  return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       void* stream) {
  if (configurations.depth == 0) return this_thread().last_error = cudaErrorMissingConfiguration;
  const cudaLaunchConfig_t& config =
      configurations.stack[--configurations.depth % configurations.stack.size()];
  core::expect_launch_without_code();
  *grid = config.gridDim;
  *block = config.blockDim;
  *shared_bytes = config.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = config.stream;
  return cudaSuccess;
}

// The stub serves as its own handle, so <<<>>> is one call of cudaLaunchKernel, and nothing else.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  *kernel = as<cudaKernel_t>(stub);
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                    size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel_ptsz(kernel, grid, block, arguments, shared_bytes, stream);
}
}
#pragma GCC visibility pop

}  // namespace gpumock::cudart
