// The launches of before CUDA 4, whose block and arguments are set on the function beforehand.
// PyCUDA still sets the block that way.
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/function.hpp"

namespace gpumock::cuda {
namespace {

constexpr size_t largest_stepwise_arguments = 4096;

Result<Function::NextLaunch&> next_launch_of(CUfunction handle) {
  return TRY(lookup<Function>(handle)).next_launch;
}

}  // namespace

Result<> func_set_block_shape(CUfunction handle, int x, int y, int z) {
  auto& next = TRY(next_launch_of(handle));
  REQUIRE_VALID(x > 0 && y > 0 && z > 0, "the block is {} x {} x {}", x, y, z);
  next.block = {static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
  return {};
}

Result<> func_set_shared_size(CUfunction handle, unsigned bytes) {
  TRY(next_launch_of(handle)).shared_bytes = bytes;
  return {};
}

Result<> param_set_size(CUfunction handle, unsigned bytes) {
  auto& next = TRY(next_launch_of(handle));
  REQUIRE_VALID(bytes <= largest_stepwise_arguments, "numbytes is {}, but the most is {}", bytes,
                largest_stepwise_arguments);
  next.argument_bytes = bytes;
  return {};
}

Result<> param_setv(CUfunction handle, int offset, void* value, unsigned size) {
  auto& next = TRY(next_launch_of(handle));
  REQUIRE_VALID(offset >= 0 && core::fits_within(offset, size, largest_stepwise_arguments),
                "{} bytes at {} do not fit the {} that arguments may have", size, offset,
                largest_stepwise_arguments);
  const auto bytes = TRY(given_array(static_cast<const std::byte*>(value), size, "ptr"));
  next.arguments.resize(largest_stepwise_arguments);
  std::ranges::copy(bytes, next.arguments.begin() + offset);
  return {};
}

Result<> param_seti(CUfunction handle, int offset, unsigned value) {
  return param_setv(handle, offset, &value, sizeof value);
}

Result<> param_setf(CUfunction handle, int offset, float value) {
  return param_setv(handle, offset, &value, sizeof value);
}

Result<> launch_grid_async(CUfunction handle, int width, int height, CUstream stream) {
  auto& next = TRY(next_launch_of(handle));
  next.arguments.resize(largest_stepwise_arguments);
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, next.arguments.data(),
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &next.argument_bytes, CU_LAUNCH_PARAM_END};
  return launch_kernel(handle, width, height, 1, next.block[0], next.block[1], next.block[2],
                       next.shared_bytes, stream, nullptr, extra);
}

Result<> launch_grid(CUfunction handle, int width, int height) {
  return launch_grid_async(handle, width, height, nullptr);
}

Result<> launch_one_block(CUfunction handle) { return launch_grid(handle, 1, 1); }

}  // namespace gpumock::cuda
