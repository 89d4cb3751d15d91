// How many blocks fit a multiprocessor, with the granularities of compute capability 9.0.
#include "mock_cuda/driver/occupancy.hpp"

#include "core/os/lock.hpp"
#include "mock_cuda/driver/entry_points.hpp"
#include "mock_cuda/driver/function.hpp"

namespace gpumock::cuda {
namespace {

constexpr size_t shared_granularity = 128;
constexpr size_t register_granularity = 256;
constexpr int register_partitions = 4;
constexpr size_t carveout_steps_kib[] = {8, 16, 32, 64, 100, 132, 164, 196, 228};

size_t shared_per_multiprocessor(const Function& function, size_t needed_by_one_block) {
  const size_t most = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  const int percent = function.get(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  if (percent < 0) return most;
  const size_t wanted = std::max(most * percent / 100, needed_by_one_block);
  for (const size_t kib : carveout_steps_kib) {
    if (kib << 10 >= wanted) return std::min(kib << 10, most);
  }
  return most;
}

Result<Function&> function_for_occupancy(CUfunction handle, unsigned flags) {
  Function& function = TRY(lookup_function_or_kernel(handle, TRY(current_context())));
  REQUIRE_VALID(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE, "flags is {:#x}", flags);
  return function;
}

}  // namespace

int warps_that_registers_allow(int registers_per_thread) {
  const auto per_warp = static_cast<int>(core::round_up(
      static_cast<size_t>(registers_per_thread) * limit(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
      register_granularity));
  const int per_partition =
      limit(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR) / register_partitions;
  return per_partition / per_warp * register_partitions;
}

int active_blocks(const Function& function, int block_size, size_t dynamic_shared_bytes) {
  const size_t most_dynamic = function.get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  if (block_size > limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK) ||
      dynamic_shared_bytes > most_dynamic) {
    return 0;
  }
  const int warp = limit(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  const int warps = std::min(limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / warp,
                             warps_that_registers_allow(function.get(CU_FUNC_ATTRIBUTE_NUM_REGS)));
  const size_t shared =
      core::round_up(function.signature().shared_bytes + dynamic_shared_bytes, shared_granularity) +
      limit(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  return std::min({limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
                   warps / ((block_size + warp - 1) / warp),
                   static_cast<int>(shared_per_multiprocessor(function, shared) /
                                    std::max<size_t>(shared, 1))});
}

Result<> occupancy_max_active_blocks_per_multiprocessor_with_flags(int* blocks, CUfunction handle,
                                                                   int block_size, size_t shared,
                                                                   unsigned flags) {
  const Function& function = TRY(function_for_occupancy(handle, flags));
  REQUIRE_VALID(block_size > 0, "blockSize is {}", block_size);
  return give(blocks, active_blocks(function, block_size, shared));
}

Result<> occupancy_max_active_blocks_per_multiprocessor(int* blocks, CUfunction handle,
                                                        int block_size, size_t shared) {
  return occupancy_max_active_blocks_per_multiprocessor_with_flags(blocks, handle, block_size,
                                                                   shared, 0);
}

Result<> occupancy_max_potential_block_size_with_flags(int* grid_size, int* block_size,
                                                       CUfunction handle,
                                                       CUoccupancyB2DSize shared_for, size_t shared,
                                                       int size_limit, unsigned flags) {
  const Ref<Function> function = &TRY(function_for_occupancy(handle, flags));
  TRY(given(grid_size, "minGridSize"));
  TRY(given(block_size, "blockSize"));
  REQUIRE_VALID(size_limit >= 0, "blockSizeLimit is {}", size_limit);
  const int warp = limit(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  const int most = function->get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  int best_size = 0;
  int best_blocks = 0;
  for (int size = size_limit > 0 ? std::min(size_limit, most) : most; size > 0;
       size = (size - 1) / warp * warp) {
    if (shared_for) {
      const core::MachineUnlock unlock;
      shared = shared_for(size);
    }
    const int blocks = active_blocks(*function, size, shared);
    if (blocks * size <= best_blocks * best_size) continue;
    best_size = size;
    best_blocks = blocks;
  }
  *grid_size = best_blocks * limit(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  *block_size = best_size;
  return {};
}

Result<> occupancy_max_potential_block_size(int* grid_size, int* block_size, CUfunction handle,
                                            CUoccupancyB2DSize shared_for, size_t shared,
                                            int size_limit) {
  return occupancy_max_potential_block_size_with_flags(grid_size, block_size, handle, shared_for,
                                                       shared, size_limit, 0);
}

Result<> occupancy_available_dynamic_smem_per_block(size_t* bytes, CUfunction handle, int blocks,
                                                    int block_size) {
  const Function& function = TRY(function_for_occupancy(handle, 0));
  REQUIRE_VALID(blocks > 0 && block_size > 0 && blocks <= active_blocks(function, block_size, 0),
                "{} blocks of {} threads do not fit a multiprocessor", blocks, block_size);
  const size_t share =
      shared_per_multiprocessor(function, 0) / blocks / shared_granularity * shared_granularity;
  return give(bytes,
              std::min<size_t>(share - function.signature().shared_bytes,
                               function.get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)));
}

}  // namespace gpumock::cuda
