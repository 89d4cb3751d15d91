#include "mock_cuda/driver/objects/occupancy.hpp"

#include "mock_cuda/driver/objects/function.hpp"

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

size_t shared_bytes_of_each(const Function& function, int blocks) {
  return shared_per_multiprocessor(function, 0) / blocks / shared_granularity * shared_granularity;
}

}  // namespace gpumock::cuda
