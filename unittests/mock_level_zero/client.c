/* A Level Zero program that knows nothing of gpumock. Its argument picks a mistake. */
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ze_context_handle_t context;

static void destroy_context(void) { zeContextDestroy(context); }

int main(int argc, char** argv) {
  const char* mistake = argc > 1 ? argv[1] : "";
  uint32_t drivers = 0;
  if (zeInit(0) != ZE_RESULT_SUCCESS || zeDriverGet(&drivers, NULL) != ZE_RESULT_SUCCESS) return 3;
  uint32_t count = 1;
  ze_driver_handle_t driver = NULL;
  zeDriverGet(&count, &driver);
  uint32_t devices = 0;
  zeDeviceGet(driver, &devices, NULL);
  printf("%u drivers, %u devices\n", drivers, devices);

  const ze_context_desc_t context_desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  zeContextCreate(driver, &context_desc, &context);
  atexit(destroy_context);
  const ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void* memory = NULL;
  zeMemAllocHost(context, &desc, 64, 0, &memory);
  if (strcmp(mistake, "leak") != 0) zeMemFree(context, memory);
  if (strcmp(mistake, "touch") != 0) return 0;

  const ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  ze_device_handle_t device = NULL;
  zeDeviceGet(driver, &count, &device);
  zeMemAllocDevice(context, &on_device, 64, 0, device, &memory);
  *(volatile char*)memory = 1;
  return 0;
}
