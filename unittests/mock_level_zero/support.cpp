#include "unittests/mock_level_zero/support.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <numeric>

#include <gpumock/stand_in.hpp>

namespace gpumock::level_zero::tests {
namespace {

constexpr ze_device_mem_alloc_desc_t plain_device_memory{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
constexpr ze_host_mem_alloc_desc_t plain_host_memory{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};

}  // namespace

void* loader_export(const char* name) { return dlsym(RTLD_DEFAULT, name); }

bool has_new_loader() { return loader_export("zeGraphGetIdExt") != nullptr; }

bool wraps_handles() { return all_drivers().size() > 1; }

bool validates() { return std::getenv("ZE_ENABLE_PARAMETER_VALIDATION") != nullptr; }

bool takes_newer_flags() { return has_new_loader() || !validates(); }

bool survives_null_handles() { return validates() || !wraps_handles(); }

std::vector<ze_driver_handle_t> all_drivers() {
  EXPECT_OK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
  uint32_t found = 0;
  EXPECT_OK(zeDriverGet(&found, nullptr));
  std::vector<ze_driver_handle_t> drivers(found);
  EXPECT_OK(zeDriverGet(&found, drivers.data()));
  return drivers;
}

ze_driver_handle_t the_driver() {
  const auto drivers = all_drivers();
  return drivers.at(drivers.size() - 1);
}

std::vector<ze_device_handle_t> all_devices() {
  uint32_t found = 0;
  EXPECT_OK(zeDeviceGet(the_driver(), &found, nullptr));
  std::vector<ze_device_handle_t> devices(found);
  EXPECT_OK(zeDeviceGet(the_driver(), &found, devices.data()));
  return devices;
}

void* function_by_name(const char* name) {
  void* address = &address;
  const ze_result_t result = zeDriverGetExtensionFunctionAddress(the_driver(), name, &address);
  EXPECT_EQ(result, address ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT) << name;
  return address;
}

std::vector<uint8_t> spirv_from(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

Integers counting_from(int first) {
  Integers values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

Integers integers_at(const void* host_memory) {
  const auto* first = static_cast<const int*>(host_memory);
  return {first, first + count};
}

Strings take_rules() {
  Strings rules;
  for (const Finding& finding : take_findings()) rules.push_back(finding.rule);
  return rules;
}

Rig::Rig(ze_device_handle_t chosen) : device(chosen ? chosen : all_devices().at(0)) {
  const ze_context_desc_t desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  EXPECT_OK(zeContextCreate(the_driver(), &desc, &context));
  own(context, [this] { return zeContextDestroy(context); });
}

Rig::~Rig() {
  for (; !owned_.empty(); owned_.pop_back()) EXPECT_OK(owned_.back().second());
}

void Rig::own(const void* handle, std::function<ze_result_t()> destroy) {
  std::erase_if(owned_, [&](const auto& owned) { return owned.first == handle; });
  if (destroy) owned_.emplace_back(handle, std::move(destroy));
}

ze_command_queue_handle_t Rig::queue(ze_command_queue_desc_t desc) {
  desc.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC;
  ze_command_queue_handle_t made = nullptr;
  EXPECT_OK(zeCommandQueueCreate(context, device, &desc, &made));
  own(made, [made] { return zeCommandQueueDestroy(made); });
  return made;
}

ze_command_list_handle_t Rig::list(ze_command_list_flags_t flags, uint32_t ordinal) {
  const ze_command_list_desc_t desc{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, nullptr, ordinal, flags};
  ze_command_list_handle_t made = nullptr;
  EXPECT_OK(zeCommandListCreate(context, device, &desc, &made));
  own(made, [made] { return zeCommandListDestroy(made); });
  return made;
}

ze_command_list_handle_t Rig::immediate(ze_command_queue_desc_t desc) {
  desc.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC;
  ze_command_list_handle_t made = nullptr;
  EXPECT_OK(zeCommandListCreateImmediate(context, device, &desc, &made));
  own(made, [made] { return zeCommandListDestroy(made); });
  return made;
}

ze_fence_handle_t Rig::fence(ze_command_queue_handle_t queue, ze_fence_flags_t flags) {
  const ze_fence_desc_t desc{ZE_STRUCTURE_TYPE_FENCE_DESC, nullptr, flags};
  ze_fence_handle_t made = nullptr;
  EXPECT_OK(zeFenceCreate(queue, &desc, &made));
  own(made, [made] { return zeFenceDestroy(made); });
  return made;
}

ze_event_pool_handle_t Rig::pool(ze_event_pool_flags_t flags, const void* next) {
  const ze_event_pool_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, next,
                                  flags | ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 4};
  ze_event_pool_handle_t made = nullptr;
  EXPECT_OK(zeEventPoolCreate(context, &desc, 1, &device, &made));
  own(made, [made] { return zeEventPoolDestroy(made); });
  return made;
}

ze_event_handle_t Rig::event(ze_event_pool_handle_t from, ze_event_desc_t desc) {
  desc.stype = ZE_STRUCTURE_TYPE_EVENT_DESC;
  ze_event_handle_t made = nullptr;
  EXPECT_OK(zeEventCreate(from ? from : pool(), &desc, &made));
  own(made, [made] { return zeEventDestroy(made); });
  return made;
}

ze_event_handle_t Rig::counter_based_event() {
  const OneValue counters{ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC, nullptr, 0x3};
  return event(pool(0, &counters));
}

int* Rig::host(size_t bytes) {
  void* made = nullptr;
  EXPECT_OK(zeMemAllocHost(context, &plain_host_memory, bytes, 0, &made));
  own(made, [this, made] { return zeMemFree(context, made); });
  return static_cast<int*>(made);
}

int* Rig::shared(size_t bytes) {
  void* made = nullptr;
  EXPECT_OK(
      zeMemAllocShared(context, &plain_device_memory, &plain_host_memory, bytes, 0, device, &made));
  own(made, [this, made] { return zeMemFree(context, made); });
  return static_cast<int*>(made);
}

int* Rig::on_device(size_t bytes) {
  void* made = nullptr;
  EXPECT_OK(zeMemAllocDevice(context, &plain_device_memory, bytes, 0, device, &made));
  own(made, [this, made] { return zeMemFree(context, made); });
  return static_cast<int*>(made);
}

ze_module_handle_t Rig::module(const char* path) {
  const std::vector<uint8_t> spirv = spirv_from(path);
  const ze_module_desc_t desc{ZE_STRUCTURE_TYPE_MODULE_DESC, nullptr, ZE_MODULE_FORMAT_IL_SPIRV,
                              spirv.size(), spirv.data()};
  ze_module_handle_t made = nullptr;
  EXPECT_OK(zeModuleCreate(context, device, &desc, &made, nullptr));
  own(made, [made] { return zeModuleDestroy(made); });
  return made;
}

ze_kernel_handle_t Rig::kernel(const char* name, ze_module_handle_t from) {
  const ze_kernel_desc_t desc{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, name};
  ze_kernel_handle_t made = nullptr;
  EXPECT_OK(zeKernelCreate(from ? from : module(), &desc, &made));
  own(made, [made] { return zeKernelDestroy(made); });
  return made;
}

void Rig::finish(ze_command_list_handle_t list) {
  ze_event_handle_t done = event();
  barrier(list, {done});
  EXPECT_OK(zeEventHostSynchronize(done, forever));
}

void Rig::run(ze_command_list_handle_t list, ze_command_queue_handle_t on) {
  if (!on) on = queue();
  EXPECT_OK(zeCommandListClose(list));
  EXPECT_OK(zeCommandQueueExecuteCommandLists(on, 1, &list, nullptr));
  EXPECT_OK(zeCommandQueueSynchronize(on, forever));
}

Integers Rig::read(const int* memory) {
  Integers values(count);
  copy(immediate({.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS}), values.data(), memory);
  return values;
}

void copy(ze_command_list_handle_t list, void* to, const void* from, Events events) {
  EXPECT_OK(zeCommandListAppendMemoryCopy(list, to, from, size, events.signal, events.wait ? 1 : 0,
                                          &events.wait));
}

void fill(ze_command_list_handle_t list, void* memory, int value, Events events) {
  EXPECT_OK(zeCommandListAppendMemoryFill(list, memory, &value, sizeof value, size, events.signal,
                                          events.wait ? 1 : 0, &events.wait));
}

void barrier(ze_command_list_handle_t list, Events events) {
  EXPECT_OK(zeCommandListAppendBarrier(list, events.signal, events.wait ? 1 : 0, &events.wait));
}

void launch_scale(ze_command_list_handle_t list, ze_kernel_handle_t kernel, int* values, int factor,
                  Events events) {
  // A loader that wraps handles reads eight bytes of every argument.
  const int padded[] = {factor, 0};
  EXPECT_OK(zeKernelSetArgumentValue(kernel, 0, sizeof values, &values));
  EXPECT_OK(zeKernelSetArgumentValue(kernel, 1, sizeof factor, padded));
  EXPECT_OK(zeKernelSetGroupSize(kernel, 4, 1, 1));
  const ze_group_count_t groups{count / 4, 1, 1};
  EXPECT_OK(zeCommandListAppendLaunchKernel(list, kernel, &groups, events.signal,
                                            events.wait ? 1 : 0, &events.wait));
}

void stand_in_for_scale() {
  stand_in("scale", [](const Launch& launch, std::span<int> values, int factor) {
    for (int& value : values.first(launch.work_items())) value *= factor;
  });
}

void expect_code(ze_result_t expected, ze_result_t actual, const char* call, const char* file,
                 int line) {
  if (actual == expected) return;
  ADD_FAILURE_AT(file, line) << call << "\n  returned 0x" << std::hex << actual << ", not 0x"
                             << expected;
}

void expect_refusal(const char* rule, ze_result_t expected, ze_result_t actual, const char* call,
                    const char* file, int line) {
  expect_code(expected, actual, call, file, line);
  const std::vector<Finding> raised = take_findings();
  if (raised.empty() && validates() && rule == std::string_view("invalid-call")) return;
  if (raised.size() == 1 && raised[0].rule == rule) return;
  ADD_FAILURE_AT(file, line) << call << "\n  should raise " << rule << " alone, but raised "
                             << testing::PrintToString(raised);
}

}  // namespace gpumock::level_zero::tests
