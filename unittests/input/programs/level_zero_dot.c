/* level_zero_dot NAME: launches a kernel of that name, and prints the DOT of a graph that has it.
   The kernel is leaked, so that a finding names it too. */
#include <level_zero/ze_api.h>
#include <string.h>

static ze_driver_handle_t driver;
static uint32_t words[1 << 15];

/* SPIR-V's names are any bytes. Returns the module's size. */
static size_t write_module(const char* name) {
  const uint32_t name_words = (uint32_t)strlen(name) / 4 + 1;
  /* clang-format off */
  const uint32_t start[] = {
      0x07230203, 0x10000, 0, 5, 0,
      2 << 16 | 17, 4,                     /* OpCapability Addresses */
      2 << 16 | 17, 6,                     /* OpCapability Kernel */
      3 << 16 | 14, 2, 2,                  /* OpMemoryModel Physical64 OpenCL */
      (3 + name_words) << 16 | 15, 6, 3};  /* OpEntryPoint Kernel %3 */
  const uint32_t end[] = {
      2 << 16 | 19, 1,                     /* %1 = OpTypeVoid */
      3 << 16 | 33, 2, 1,                  /* %2 = OpTypeFunction %1 */
      5 << 16 | 54, 1, 3, 0, 2,            /* %3 = OpFunction */
      2 << 16 | 248, 4,                    /* OpLabel */
      1 << 16 | 253, 1 << 16 | 56};        /* OpReturn, OpFunctionEnd */
  /* clang-format on */
  memcpy(words, start, sizeof start);
  memcpy(words + sizeof start / 4, name, strlen(name) + 1);
  memcpy(words + sizeof start / 4 + name_words, end, sizeof end);
  return sizeof start + sizeof *words * name_words + sizeof end;
}

static int find(const char* name, void* function) {
  return zeDriverGetExtensionFunctionAddress(driver, name, function) != ZE_RESULT_SUCCESS;
}

int main(int argc, char** argv) {
  if (argc != 2) return 3;
  uint32_t one = 1;
  ze_device_handle_t device = NULL;
  ze_context_handle_t context = NULL;
  ze_module_handle_t module = NULL;
  ze_kernel_handle_t kernel = NULL;
  ze_command_list_handle_t list = NULL;
  void* graph = NULL;
  ze_result_t (*begin)(ze_command_list_handle_t, const void*) = NULL;
  ze_result_t (*end)(ze_command_list_handle_t, const void*, void**) = NULL;
  ze_result_t (*dump)(void*, const char*, const void*) = NULL;
  const ze_context_desc_t context_desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  const ze_command_queue_desc_t list_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  const ze_module_desc_t module_desc = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                        .inputSize = write_module(argv[1]),
                                        .pInputModule = (const uint8_t*)words};
  const ze_kernel_desc_t kernel_desc = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                                        .pKernelName = argv[1]};
  const ze_group_count_t groups = {1, 1, 1};
  return zeInit(0) || zeDriverGet(&one, &driver) || zeDeviceGet(driver, &one, &device) ||
         find("zeCommandListBeginGraphCaptureExt", &begin) ||
         find("zeCommandListEndGraphCaptureExt", &end) || find("zeGraphDumpContentsExt", &dump) ||
         zeContextCreate(driver, &context_desc, &context) ||
         zeModuleCreate(context, device, &module_desc, &module, NULL) ||
         zeKernelCreate(module, &kernel_desc, &kernel) ||
         zeCommandListCreateImmediate(context, device, &list_desc, &list) ||
         zeCommandListAppendLaunchKernel(list, kernel, &groups, NULL, 0, NULL) ||
         begin(list, NULL) ||
         zeCommandListAppendLaunchKernel(list, kernel, &groups, NULL, 0, NULL) ||
         end(list, NULL, &graph) || dump(graph, "/dev/stdout", NULL);
}
