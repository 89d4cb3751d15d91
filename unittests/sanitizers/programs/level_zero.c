#include <level_zero/ze_api.h>
#include <pthread.h>

#include "gpu.h"

#define CALL(call) CHECK((call) == ZE_RESULT_SUCCESS)

/* Level Zero has no callbacks, so a thread waits for one event and then signals another. */
struct Gpu {
  ze_device_handle_t device;
  ze_context_handle_t context;
  ze_command_list_handle_t list;
  ze_event_pool_handle_t pool;
  ze_event_handle_t reached, called, idle;
  void (*function)(void*);
  void* data;
  pthread_t caller;
};

static ze_event_handle_t make_event(Gpu* gpu, uint32_t index) {
  const ze_event_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_DESC, NULL, index};
  ze_event_handle_t event = NULL;
  CALL(zeEventCreate(gpu->pool, &desc, &event));
  return event;
}

Gpu* gpu_open(void) {
  Gpu* gpu = (Gpu*)calloc(1, sizeof(Gpu));
  uint32_t one = 1;
  ze_driver_handle_t driver = NULL;
  CALL(zeInit(0));
  CALL(zeDriverGet(&one, &driver));
  CALL(zeDeviceGet(driver, &one, &gpu->device));
  const ze_context_desc_t context = {ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  CALL(zeContextCreate(driver, &context, &gpu->context));
  ze_command_queue_desc_t queue = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  queue.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  CALL(zeCommandListCreateImmediate(gpu->context, gpu->device, &queue, &gpu->list));
  const ze_event_pool_desc_t pool = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL,
                                     ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 3};
  CALL(zeEventPoolCreate(gpu->context, &pool, 0, NULL, &gpu->pool));
  gpu->reached = make_event(gpu, 0);
  gpu->called = make_event(gpu, 1);
  gpu->idle = make_event(gpu, 2);
  return gpu;
}

static void join_caller(Gpu* gpu) {
  if (gpu->function) pthread_join(gpu->caller, NULL);
  gpu->function = NULL;
}

void gpu_close(Gpu* gpu) {
  join_caller(gpu);
  zeEventDestroy(gpu->reached);
  zeEventDestroy(gpu->called);
  zeEventDestroy(gpu->idle);
  zeEventPoolDestroy(gpu->pool);
  zeCommandListDestroy(gpu->list);
  zeContextDestroy(gpu->context);
  free(gpu);
}

void* gpu_allocate(Gpu* gpu, size_t size) {
  const ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  void* memory = NULL;
  CALL(zeMemAllocDevice(gpu->context, &desc, size, 0, gpu->device, &memory));
  return memory;
}

void gpu_free(Gpu* gpu, void* memory) {
  join_caller(gpu);
  zeMemFree(gpu->context, memory);
}

void gpu_copy(Gpu* gpu, void* to, const void* from, size_t size) {
  CALL(zeCommandListAppendMemoryCopy(gpu->list, to, from, size, NULL, 0, NULL));
  CALL(zeCommandListAppendBarrier(gpu->list, NULL, 0, NULL));
}

static void* call_when_reached(void* data) {
  Gpu* gpu = (Gpu*)data;
  CALL(zeEventHostSynchronize(gpu->reached, UINT64_MAX));
  gpu->function(gpu->data);
  CALL(zeEventHostSignal(gpu->called));
  return NULL;
}

void gpu_call_back(Gpu* gpu, void (*function)(void*), void* data) {
  join_caller(gpu);
  gpu->function = function;
  gpu->data = data;
  CALL(zeEventHostReset(gpu->reached));
  CALL(zeEventHostReset(gpu->called));
  CALL(zeEventHostReset(gpu->idle));
  pthread_create(&gpu->caller, NULL, call_when_reached, gpu);
  CALL(zeCommandListAppendBarrier(gpu->list, gpu->reached, 0, NULL));
  CALL(zeCommandListAppendBarrier(gpu->list, gpu->idle, 1, &gpu->called));
}

void gpu_wait(Gpu* gpu) { CALL(zeEventHostSynchronize(gpu->idle, UINT64_MAX)); }

int gpu_is_idle(Gpu* gpu) { return zeEventQueryStatus(gpu->idle) == ZE_RESULT_SUCCESS; }

/* Shared memory. */
void gpu_use_specialities(Gpu* gpu) {
  const ze_device_mem_alloc_desc_t on_device = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  const ze_host_mem_alloc_desc_t on_host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  char* shared = NULL;
  CALL(zeMemAllocShared(gpu->context, &on_device, &on_host, 64, 0, gpu->device, (void**)&shared));
  CALL(zeEventHostReset(gpu->idle));
  CALL(zeCommandListAppendMemoryFill(gpu->list, shared, "x", 1, 64, gpu->idle, 0, NULL));
  gpu_wait(gpu);
  CHECK(shared[63] == 'x');
  gpu_free(gpu, shared);
}
