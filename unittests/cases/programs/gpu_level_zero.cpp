#include <level_zero/ze_api.h>

#include <cstdlib>
#include <initializer_list>

#include "gpu.hpp"

namespace gpu {
namespace {

ze_device_handle_t device;
ze_context_handle_t context;
ze_command_queue_handle_t queues[2];
// One for each command, since a list must outlive its run.
ze_command_list_handle_t lists[1024];
std::size_t list_count = 0;

ze_command_list_handle_t new_list() {
  ze_command_list_desc_t description{};
  description.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC;
  zeCommandListCreate(context, device, &description, &lists[list_count]);
  return lists[list_count++];
}

void run_newest_list(Queue queue) {
  zeCommandListClose(lists[list_count - 1]);
  zeCommandQueueExecuteCommandLists(queues[queue], 1, &lists[list_count - 1], nullptr);
}

}  // namespace

void open() {
  uint32_t one = 1;
  ze_driver_handle_t driver = nullptr;
  zeInit(0);
  zeDriverGet(&one, &driver);
  zeDeviceGet(driver, &one, &device);
  const ze_context_desc_t of_context{ZE_STRUCTURE_TYPE_CONTEXT_DESC, nullptr, 0};
  zeContextCreate(driver, &of_context, &context);
  ze_command_queue_desc_t of_queue{};
  of_queue.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC;
  of_queue.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  for (auto& queue : queues) zeCommandQueueCreate(context, device, &of_queue, &queue);
}

void close() {
  while (list_count > 0) zeCommandListDestroy(lists[--list_count]);
  for (auto* queue : queues) zeCommandQueueDestroy(queue);
  zeContextDestroy(context);
}

void* allocate_on_device(std::size_t size) {
  const ze_device_mem_alloc_desc_t description{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, nullptr, 0,
                                               0};
  void* memory = nullptr;
  zeMemAllocDevice(context, &description, size, 0, device, &memory);
  return memory;
}

void* allocate_pinned(std::size_t size) {
  const ze_host_mem_alloc_desc_t description{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, nullptr, 0};
  void* memory = nullptr;
  zeMemAllocHost(context, &description, size, 0, &memory);
  return memory;
}

void free_memory(void* memory) {
  for (const Queue queue : {first, second}) wait(queue);
  zeMemFree(context, memory);
}

void copy(Queue queue, void* to, const void* from, std::size_t size) {
  record_copy(to, from, size);
  run_newest_list(queue);
}

void fill(Queue queue, void* to, char value, std::size_t size) {
  zeCommandListAppendMemoryFill(new_list(), to, &value, 1, size, nullptr, 0, nullptr);
  run_newest_list(queue);
}

void wait(Queue queue) { zeCommandQueueSynchronize(queues[queue], UINT64_MAX); }

bool is_idle(Queue queue) {
  return zeCommandQueueSynchronize(queues[queue], 0) == ZE_RESULT_SUCCESS;
}

void time_a_fill(void* to, bool (*is_done)(bool)) {
  const ze_event_pool_desc_t of_pool{
      ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
      ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, 1};
  const ze_event_desc_t of_event{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, 0, 0};
  ze_event_pool_handle_t pool = nullptr;
  ze_event_handle_t end = nullptr;
  zeEventPoolCreate(context, &of_pool, 1, &device, &pool);
  zeEventCreate(pool, &of_event, &end);
  const char value = 1;
  zeCommandListAppendMemoryFill(new_list(), to, &value, 1, 64, end, 0, nullptr);
  run_newest_list(first);
  ze_kernel_timestamp_result_t times{};
  while (!is_done(zeEventQueryKernelTimestamp(end, &times) == ZE_RESULT_SUCCESS)) continue;
  wait(first);
  zeEventDestroy(end);
  zeEventPoolDestroy(pool);
}

void call_back(Queue /*queue*/, void (* /*function*/)()) { std::abort(); }

void record_copy(void* to, const void* from, std::size_t size) {
  zeCommandListAppendMemoryCopy(new_list(), to, from, size, nullptr, 0, nullptr);
}

void replay() {
  run_newest_list(first);
  wait(first);
}

}  // namespace gpu
