// What a kernel needs of a compute unit, and how much of it fits.
#include "mock_hip/api/occupancy.hpp"

#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/registration.hpp"

namespace gpumock::hip {
namespace {

constexpr size_t vector_register_granule = 8;
constexpr size_t scalar_register_granule = 16;
constexpr int reported_ptx_version = 30;

size_t waves_that_fit(size_t available, size_t needed, size_t granule) {
  return needed == 0 ? SIZE_MAX : available / core::round_up(needed, granule);
}

size_t resident_threads(const device_code::KernelSignature& kernel) {
  const size_t waves = std::min(
      waves_that_fit(profile().vector_registers, kernel.registers, vector_register_granule),
      waves_that_fit(profile().scalar_registers, kernel.scalar_registers, scalar_register_granule));
  const size_t lanes = size_t{profile().simds_per_unit} * limit(hipDeviceAttributeWarpSize);
  return std::min<size_t>(core::saturating_multiply(waves, lanes),
                          limit(hipDeviceAttributeMaxThreadsPerMultiProcessor));
}

size_t in_whole_waves(size_t threads) {
  return core::round_up(threads, limit(hipDeviceAttributeWarpSize));
}

Result<> give_active_blocks(int* blocks, const Function& function, int threads,
                            size_t shared_bytes) {
  REQUIRE_VALID(threads > 0, "blockSize is {}", threads);
  return give(blocks, static_cast<int>(active_blocks(function, threads, shared_bytes)));
}

Result<> give_best_size(int* grid, int* block, const Function& function, size_t shared_bytes,
                        int size_limit) {
  size_t threads = function.max_threads();
  if (size_limit > 0) threads = std::min(threads, in_whole_waves(size_limit));
  threads = std::min(threads, resident_threads(function.signature()));
  if (threads == 0) return Failure{hipErrorUnknown};
  const size_t blocks = active_blocks(function, threads, shared_bytes);
  TRY(give(block, static_cast<int>(threads), "blockSize"));
  return give(grid, static_cast<int>(blocks * limit(hipDeviceAttributeMultiprocessorCount)),
              "gridSize");
}

hipFuncAttributes attributes_of(const Function& function) {
  const device_code::KernelSignature& kernel = function.signature();
  return {.binaryVersion = static_cast<int>(limit(hipDeviceAttributeComputeCapabilityMajor) * 10 +
                                            limit(hipDeviceAttributeComputeCapabilityMinor)),
          .localSizeBytes = kernel.private_bytes,
          .maxDynamicSharedSizeBytes = static_cast<int>(function.max_dynamic_shared_bytes()),
          .maxThreadsPerBlock = static_cast<int>(function.max_threads()),
          .numRegs = static_cast<int>(kernel.registers),
          .ptxVersion = reported_ptx_version,
          .sharedSizeBytes = kernel.shared_bytes};
}

Result<Function&> on_current_device(const void* host_function) {
  return registered_function(host_function, current_device());
}

}  // namespace

size_t active_blocks(const Function& function, size_t threads, size_t dynamic_shared_bytes) {
  if (threads > limit(hipDeviceAttributeMaxThreadsPerBlock)) return 0;
  const size_t shared_bytes =
      core::saturating_add(function.signature().shared_bytes, dynamic_shared_bytes);
  return std::min(
      resident_threads(function.signature()) / in_whole_waves(threads),
      waves_that_fit(limit(hipDeviceAttributeMaxSharedMemoryPerMultiprocessor), shared_bytes, 1));
}

Result<> module_occupancy_max_active_blocks_per_multiprocessor(int* blocks, hipFunction_t function,
                                                               int threads, size_t shared_bytes) {
  return give_active_blocks(blocks, TRY(lookup<Function>(function)), threads, shared_bytes);
}

Result<> occupancy_max_active_blocks_per_multiprocessor(int* blocks, const void* host_function,
                                                        int threads, size_t shared_bytes) {
  return give_active_blocks(blocks, TRY(on_current_device(host_function)), threads, shared_bytes);
}

Result<> occupancy_max_active_blocks_per_multiprocessor_with_flags(int* blocks,
                                                                   const void* host_function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags) {
  REQUIRE_VALID(flags <= 1, "flags is {:#x}", flags);
  return occupancy_max_active_blocks_per_multiprocessor(blocks, host_function, threads,
                                                        shared_bytes);
}

Result<> module_occupancy_max_potential_block_size(int* grid, int* block, hipFunction_t function,
                                                   size_t shared_bytes, int size_limit) {
  return give_best_size(grid, block, TRY(lookup<Function>(function)), shared_bytes, size_limit);
}

Result<> occupancy_max_potential_block_size(int* grid, int* block, const void* host_function,
                                            size_t shared_bytes, int size_limit) {
  return give_best_size(grid, block, TRY(on_current_device(host_function)), shared_bytes,
                        size_limit);
}

Result<> func_get_attributes(hipFuncAttributes* attributes, const void* host_function) {
  return give(attributes, attributes_of(TRY(on_current_device(host_function))));
}

Result<> func_get_attribute(int* value, hipFunction_attribute which, hipFunction_t function) {
  const hipFuncAttributes all = attributes_of(TRY(lookup<Function>(function)));
  const auto as_int = [](size_t bytes) { return static_cast<int>(bytes); };
  // In the order of hipFunction_attribute.
  const int values[] = {all.maxThreadsPerBlock,
                        as_int(all.sharedSizeBytes),
                        as_int(all.constSizeBytes),
                        as_int(all.localSizeBytes),
                        all.numRegs,
                        all.ptxVersion,
                        all.binaryVersion,
                        all.cacheModeCA,
                        all.maxDynamicSharedSizeBytes,
                        all.preferredShmemCarveout};
  static_assert(std::size(values) == HIP_FUNC_ATTRIBUTE_MAX);
  TRY(require_between("attrib", number(which), 0, HIP_FUNC_ATTRIBUTE_MAX - 1));
  return give(value, values[number(which)]);
}

// These are hints for NVIDIA's devices, and HIP takes any value and keeps none.

Result<> func_set_attribute(const void* /*function*/, hipFuncAttribute /*which*/, int /*value*/) {
  return {};
}

Result<> func_set_cache_config(const void* /*function*/, hipFuncCache_t /*config*/) { return {}; }

Result<> func_set_shared_mem_config(const void* /*function*/, hipSharedMemConfig /*config*/) {
  return {};
}

Result<> module_occupancy_max_active_blocks_per_multiprocessor_with_flags(
    int* blocks, hipFunction_t function, int block_size, size_t shared, unsigned flags) {
  REQUIRE_VALID(flags <= 1, "flags is {:#x}", flags);
  return module_occupancy_max_active_blocks_per_multiprocessor(blocks, function, block_size,
                                                               shared);
}

Result<> module_occupancy_max_potential_block_size_with_flags(int* grid_size, int* block_size,
                                                              hipFunction_t function, size_t shared,
                                                              int size_limit, unsigned flags) {
  REQUIRE_VALID(flags <= 1, "flags is {:#x}", flags);
  return module_occupancy_max_potential_block_size(grid_size, block_size, function, shared,
                                                   size_limit);
}

}  // namespace gpumock::hip
