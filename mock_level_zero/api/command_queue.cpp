#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/command_list.hpp"
#include "mock_level_zero/api/context.hpp"
#include "mock_level_zero/objects/fence.hpp"

namespace gpumock::level_zero {

Result<> queue_create(Context& context, ze_device_handle_t device_handle,
                      const ze_command_queue_desc_t* desc_pointer,
                      ze_command_queue_handle_t* output) {
  Device& device = TRY(lookup_device_of(context, device_handle));
  auto& queue = TRY(given(output, "phCommandQueue"));
  const ze_command_queue_desc_t desc = TRY(check_queue_desc(desc_pointer));
  queue = handle_of(create<CommandQueue>(context, device, desc));
  return {};
}

Result<> queue_destroy(ze_command_queue_handle_t handle) { return destroy<CommandQueue>(handle); }

Result<> queue_execute_lists(CommandQueue& queue, uint32_t count,
                             ze_command_list_handle_t* list_handles,
                             ze_fence_handle_t fence_handle) {
  TRY(require_undestroyed(queue.context(), "the queue's context"));
  const std::vector<CommandList*> lists = TRY(lookup_lists_to_execute(queue, count, list_handles));
  REQUIRE(count > 0, ZE_RESULT_ERROR_INVALID_SIZE, "numCommandLists is 0");
  Fence* fence = fence_handle ? &TRY(lookup<Fence>(fence_handle)) : nullptr;
  REQUIRE(!fence || &fence->queue() == &queue, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
          "{} belongs to {}, not to {}", fence->describe(), fence->queue().describe(),
          queue.describe());
  for (CommandList* list : lists) list->execute_on(queue, fence ? Objects{fence} : Objects{});
  if (fence) fence->signal_after_queue();
  return queue.finish_if_synchronous();
}

Result<> queue_synchronize(CommandQueue& queue, uint64_t timeout) {
  return queue.synchronize(timeout);
}

Result<> queue_get_ordinal(CommandQueue& queue, uint32_t* output) {
  return give(output, queue.desc().ordinal);
}

Result<> queue_get_index(CommandQueue& queue, uint32_t* output) {
  return give(output, queue.desc().index);
}

Result<> queue_get_flags(CommandQueue& queue, ze_command_queue_flags_t* output) {
  return give(output, queue.desc().flags);
}

Result<> queue_get_mode(CommandQueue& queue, ze_command_queue_mode_t* output) {
  return give(output, queue.desc().mode);
}

Result<> queue_get_priority(CommandQueue& queue, ze_command_queue_priority_t* output) {
  return give(output, queue.desc().priority);
}

}  // namespace gpumock::level_zero
