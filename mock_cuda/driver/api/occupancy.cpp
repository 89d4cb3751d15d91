#include "mock_cuda/driver/objects/occupancy.hpp"

#include "core/os/lock.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/function.hpp"

namespace gpumock::cuda {
namespace {

Result<Function&> function_for_occupancy(CUfunction handle, unsigned flags) {
  Function& function = TRY(lookup_function_or_kernel(handle, TRY(current_context())));
  REQUIRE_VALID(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE, "flags is {:#x}", flags);
  return function;
}

}  // namespace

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
  const size_t share = shared_bytes_of_each(function, blocks);
  return give(bytes,
              std::min<size_t>(share - function.signature().shared_bytes,
                               function.get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)));
}

}  // namespace gpumock::cuda
