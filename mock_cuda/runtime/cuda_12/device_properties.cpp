#include "mock_cuda/runtime/cuda_12/device_properties.hpp"

#include <cstddef>
#include <cstring>

#include "mock_cuda/runtime/cuda_12/newest.hpp"

namespace gpumock::cudart::cuda_12 {
namespace {

DeviceProperties converted(const cudaDeviceProp& from, int device) {
  DeviceProperties to;
  std::memset(&to, 0, sizeof to);
  // Up to here, the two are alike.
  std::memcpy(&to, &from, offsetof(DeviceProperties, sharedMemPerBlock));
#define ONLY_ROWS_SHARED_WITH_CUDA_12
#define PROPERTY(member, attribute) to.member = from.member;
#include "mock_cuda/runtime/device_properties.def"
#undef PROPERTY
#undef ONLY_ROWS_SHARED_WITH_CUDA_12
  const auto read = [&](CUdevice_attribute attribute) {
    return newest().device_attribute(attribute, device);
  };
  to.clockRate = read(CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  to.deviceOverlap = read(CU_DEVICE_ATTRIBUTE_GPU_OVERLAP);
  to.kernelExecTimeoutEnabled = read(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT);
  to.computeMode = read(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
  to.maxTexture1DLinear = read(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH);
  to.memoryClockRate = read(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  to.singleToDoublePrecisionPerfRatio =
      read(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
  to.cooperativeMultiDeviceLaunch = read(CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH);
  return to;
}

cudaError_t get_first_bytes(DeviceProperties* properties, size_t size, int device) {
  cudaDeviceProp answer{};
  const cudaError_t result =
      newest().cudaGetDeviceProperties(properties ? &answer : nullptr, device);
  if (result != cudaSuccess || !properties) return result;
  const DeviceProperties whole = converted(answer, device);
  std::memcpy(properties, &whole, size);
  return result;
}

}  // namespace

cudaError_t get_device_properties_v2(DeviceProperties* properties, int device) {
  return get_first_bytes(properties,
                         offsetof(DeviceProperties, unifiedFunctionPointers) + sizeof(int), device);
}

cudaError_t get_device_properties_v1(DeviceProperties* properties, int device) {
  return get_first_bytes(properties, offsetof(DeviceProperties, hostRegisterSupported), device);
}

}  // namespace gpumock::cudart::cuda_12
