#include <level_zero/ze_api.h>

#include "work.h"

void work(int has_mistakes) {
  uint32_t one = 1;
  ze_driver_handle_t driver = NULL;
  ze_device_handle_t device = NULL;
  ze_context_handle_t context = NULL;
  CHECK(zeInit(0) || zeDriverGet(&one, &driver) || zeDeviceGet(driver, &one, &device));
  const ze_context_desc_t context_desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  CHECK(zeContextCreate(driver, &context_desc, &context));
  const ze_event_pool_desc_t pool_desc = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL,
                                          ZE_EVENT_POOL_FLAG_HOST_VISIBLE, queue_count};
  ze_event_pool_handle_t pool = NULL;
  CHECK(zeEventPoolCreate(context, &pool_desc, 0, NULL, &pool));

  void* buffers[buffer_count];
  const ze_device_mem_alloc_desc_t memory_desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  for (int i = 0; i < buffer_count; ++i)
    CHECK(zeMemAllocDevice(context, &memory_desc, byte_count, 0, device, &buffers[i]));
  ze_command_list_handle_t lists[queue_count];
  ze_event_handle_t done[queue_count];
  for (uint32_t q = 0; q < queue_count; ++q) {
    const ze_command_queue_desc_t queue_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                                .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    const ze_event_desc_t event_desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .index = q};
    CHECK(zeCommandListCreateImmediate(context, device, &queue_desc, &lists[q]));
    CHECK(zeEventCreate(pool, &event_desc, &done[q]));
    const uint32_t waits = q > 0 && !has_mistakes;
    for (int i = 0; i < buffer_count; ++i) {
      CHECK(zeCommandListAppendMemoryFill(lists[q], buffers[i], &q, sizeof q, byte_count, NULL,
                                          waits, waits ? &done[q - 1] : NULL));
    }
    CHECK(zeCommandListAppendBarrier(lists[q], done[q], 0, NULL));
  }
  for (int q = 0; q < queue_count; ++q) CHECK(zeEventHostSynchronize(done[q], UINT64_MAX));
  if (has_mistakes) return;
  for (int q = 0; q < queue_count; ++q)
    CHECK(zeCommandListDestroy(lists[q]) || zeEventDestroy(done[q]));
  for (int i = 0; i < buffer_count; ++i) CHECK(zeMemFree(context, buffers[i]));
  CHECK(zeEventPoolDestroy(pool) || zeContextDestroy(context));
}
