#include "mock_level_zero/fence.hpp"

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/waiting.hpp"

namespace gpumock::level_zero {

Fence::Fence(CommandQueue& queue, bool is_signalled) : Object(kind), queue_(queue) {
  add_parent(queue);
  if (is_signalled) signal_.emplace();
}

void Fence::signal_after_queue() {
  signal_ = queue_.ends();
  if (!host_gate_) return;
  signal_ = core::Tasks{queue_.join(*signal_)};
  core::executor().open_gate_after(*std::exchange(host_gate_, {}), *signal_->front());
}

Result<> Fence::synchronize(uint64_t timeout) {
  if (!signal_ && timeout == 0) return Failure{ZE_RESULT_NOT_READY};
  if (!signal_ && !host_gate_) host_gate_ = core::Executor::make_gate(this);
  return await(signal_.value_or(core::Tasks{host_gate_}), timeout);
}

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
