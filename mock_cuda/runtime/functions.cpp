// A kernel's attributes and occupancy, on the current device.
#include <array>

#include "mock_cuda/runtime/abi/entry_points.hpp"
#include "mock_cuda/runtime/gates.hpp"
#include "mock_cuda/runtime/registry.hpp"

namespace gpumock::cudart {
namespace {

Result<CUfunction> function_of(const void* function) {
  return ask(&Driver::cuKernelGetFunction, TRY(kernel_of(function)));
}

}  // namespace

Result<> get_kernel(cudaKernel_t* kernel, const void* stub) {
  TRY(given(kernel, "kernelPtr"));
  return give(kernel, TRY(lookup_stub(stub)));
}

Result<> get_func_by_symbol(cudaFunction_t* function, const void* stub) {
  return driver(&Driver::cuKernelGetFunction, function, TRY(lookup_stub(stub)));
}

Result<> func_get_attributes(cudaFuncAttributes* output, const void* function) {
  TRY(given(output, "attr"));
  CUfunction handle = TRY(function_of(function));
  std::array<int, CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE + 1> v{};
  for (int i = 0; i < std::ssize(v); ++i) v[i] = TRY(ask(&Driver::cuFuncGetAttribute, i, handle));
  *output = {static_cast<size_t>(v[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES]),
             static_cast<size_t>(v[CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES]),
             static_cast<size_t>(v[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES]),
             v[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
             v[CU_FUNC_ATTRIBUTE_NUM_REGS],
             v[CU_FUNC_ATTRIBUTE_PTX_VERSION],
             v[CU_FUNC_ATTRIBUTE_BINARY_VERSION],
             v[CU_FUNC_ATTRIBUTE_CACHE_MODE_CA],
             v[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES],
             v[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT],
             v[CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET],
             v[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH],
             v[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT],
             v[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH],
             v[CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE],
             v[CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED]};
  return {};
}

Result<> kernel_set_attribute_for_device(cudaKernel_t kernel, cudaFuncAttribute attribute,
                                         int value, int device) {
  REQUIRE_VALID(kernel, "kernel is null");
  return driver(&Driver::cuKernelSetAttribute, attribute, value, kernel, device);
}

Result<> func_set_attribute(const void* function, cudaFuncAttribute attribute, int value) {
  TRY(require_between("attr", number(attribute), cudaFuncAttributeMaxDynamicSharedMemorySize,
                      cudaFuncAttributeMax - 1));
  return driver(&Driver::cuKernelSetAttribute, attribute, value, TRY(kernel_of(function)),
                current_device());
}

Result<> func_set_cache_config(const void* function, cudaFuncCache config) {
  return driver(&Driver::cuKernelSetCacheConfig, TRY(kernel_of(function)), config,
                current_device());
}

Result<> func_set_shared_mem_config(const void* function, cudaSharedMemConfig config) {
  return driver(&Driver::cuFuncSetSharedMemConfig, TRY(function_of(function)), config);
}

Result<> func_get_name(const char** name, const void* function) {
  TRY(given(name, "name"));
  TRY(gpumock_cuda_driver.pass(cuda::Gate::initialised));
  if (const char* registered = name_of_stub(function)) return give(name, registered);
  return driver(&Driver::cuKernelGetName, name, TRY(kernel_of(function)));
}

Result<> func_get_param_info(const void* function, size_t index, size_t* offset, size_t* size) {
  return driver(&Driver::cuFuncGetParamInfo, TRY(function_of(function)), index, offset, size);
}

Result<> occupancy_max_active_blocks_with_flags(int* blocks, const void* function, int block_size,
                                                size_t shared_bytes, unsigned flags) {
  return driver(&Driver::cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, blocks,
                TRY(kernel_of(function)), block_size, shared_bytes, flags);
}

Result<> occupancy_max_active_blocks(int* blocks, const void* function, int block_size,
                                     size_t shared_bytes) {
  return occupancy_max_active_blocks_with_flags(blocks, function, block_size, shared_bytes, 0);
}

Result<> occupancy_available_shared_memory(size_t* bytes, const void* function, int blocks,
                                           int block_size) {
  return driver(&Driver::cuOccupancyAvailableDynamicSMemPerBlock, bytes, TRY(kernel_of(function)),
                blocks, block_size);
}

}  // namespace gpumock::cudart
