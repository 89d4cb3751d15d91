#include "mock_level_zero/objects/fence.hpp"

#include "mock_level_zero/abi/entry_points.hpp"

namespace gpumock::level_zero {

Result<> fence_create(ze_command_queue_handle_t handle, const ze_fence_desc_t* desc,
                      ze_fence_handle_t* output) {
  CommandQueue& queue = TRY(lookup<CommandQueue>(handle));
  const ze_fence_flags_t flags = TRY(given(desc, "desc")).flags;
  auto& fence = TRY(given(output, "phFence"));
  TRY(require_at_most("desc->flags", flags, ZE_FENCE_FLAG_SIGNALED));
  fence = handle_of(create<Fence>(queue, flags == ZE_FENCE_FLAG_SIGNALED));
  return {};
}

Result<> fence_destroy(ze_fence_handle_t handle) { return destroy<Fence>(handle); }

Result<> fence_host_synchronize(ze_fence_handle_t handle, uint64_t timeout) {
  return TRY(lookup<Fence>(handle)).synchronize(timeout);
}

Result<> fence_query_status(ze_fence_handle_t handle) { return fence_host_synchronize(handle, 0); }

Result<> fence_reset(ze_fence_handle_t handle) {
  TRY(lookup<Fence>(handle)).reset();
  return {};
}

}  // namespace gpumock::level_zero
