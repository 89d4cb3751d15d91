#include "mock_level_zero/objects/fence.hpp"

#include "mock_level_zero/abi/entry_points.hpp"

namespace gpumock::level_zero {

Result<> fence_create(CommandQueue& queue, const ze_fence_desc_t* desc, ze_fence_handle_t* output) {
  const ze_fence_flags_t flags = TRY(given(desc, "desc")).flags;
  auto& fence = TRY(given(output, "phFence"));
  TRY(require_at_most("desc->flags", flags, ZE_FENCE_FLAG_SIGNALED));
  fence = handle_of(create<Fence>(queue, flags == ZE_FENCE_FLAG_SIGNALED));
  return {};
}

Result<> fence_destroy(ze_fence_handle_t handle) { return destroy<Fence>(handle); }

Result<> fence_host_synchronize(Fence& fence, uint64_t timeout) {
  return fence.synchronize(timeout);
}

Result<> fence_query_status(Fence& fence) { return fence_host_synchronize(fence, 0); }

Result<> fence_reset(Fence& fence) {
  fence.reset();
  return {};
}

}  // namespace gpumock::level_zero
