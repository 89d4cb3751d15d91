// What Level Zero has gained since API 1.4, which is all that Debian's headers have. Inside this
// namespace the names hide those of a newer header, so either will do. The functions are declared
// for their types alone.
#pragma once

#include <level_zero/ze_api.h>
#include <level_zero/zes_api.h>

#include <cstdint>

struct _ze_graph_handle_t;
struct _ze_executable_graph_handle_t;

namespace gpumock::level_zero {
// NOLINTBEGIN(readability-identifier-naming): these are Level Zero's names.

using ze_graph_handle_t = _ze_graph_handle_t*;
using ze_executable_graph_handle_t = _ze_executable_graph_handle_t*;
using ze_host_function_callback_t = void (*)(void*);

#define NEWER_RESULT(name, value) inline constexpr auto name = static_cast<ze_result_t>(value);
#define RESULT(name)
#include "mock_level_zero/abi/results.def"
#undef NEWER_RESULT
#undef RESULT

inline constexpr std::uint32_t ZE_INIT_DRIVER_TYPE_FLAG_GPU = 1 << 0;
inline constexpr std::uint32_t ZE_COMMAND_QUEUE_FLAG_IN_ORDER = 1 << 1;
inline constexpr std::uint32_t ZE_COMMAND_LIST_FLAG_IN_ORDER = 1 << 3;
inline constexpr std::uint32_t ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP = 1 << 3;
inline constexpr std::uint32_t ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE = 1 << 0;
inline constexpr std::uint32_t ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP = 1 << 4;
inline constexpr std::uint32_t ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP = 1 << 5;
inline constexpr std::uint32_t ZE_EVENT_COUNTER_BASED_FLAG_GRAPH_EXTERNAL = 1 << 6;
inline constexpr std::uint32_t ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_IMMUTABLE_GRAPH = 1 << 0;
inline constexpr std::uint32_t ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_SUBGRAPHS = 1 << 2;
inline constexpr std::uint32_t ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_APPEND_COMMANDLIST = 1 << 3;

#define STRUCTURE_TYPE(name, value) \
  inline constexpr auto ZE_STRUCTURE_TYPE_##name = static_cast<ze_structure_type_t>(value)
STRUCTURE_TYPE(DEVICE_IP_VERSION_EXT, 0x1000f);
STRUCTURE_TYPE(KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES, 0x10013);
STRUCTURE_TYPE(COUNTER_BASED_EVENT_POOL_EXP_DESC, 0x20014);
STRUCTURE_TYPE(INIT_DRIVER_TYPE_DESC, 0x20021);
STRUCTURE_TYPE(EVENT_COUNTER_BASED_DESC, 0x2003a);
STRUCTURE_TYPE(EVENT_COUNTER_BASED_EXTERNAL_SYNC_ALLOCATION_DESC, 0x2003b);
STRUCTURE_TYPE(EVENT_COUNTER_BASED_EXTERNAL_AGGREGATE_STORAGE_DESC, 0x2003f);
STRUCTURE_TYPE(RECORD_REPLAY_GRAPH_EXT_PROPERTIES, 0x20047);
STRUCTURE_TYPE(RECORD_REPLAY_GRAPH_EXT_DUMP_DESC, 0x20048);
STRUCTURE_TYPE(RECORD_REPLAY_GRAPH_EXP_PROPERTIES, 0x30029);
STRUCTURE_TYPE(RECORD_REPLAY_GRAPH_EXP_DUMP_DESC, 0x30031);
#undef STRUCTURE_TYPE

// The layout of every struct above but the descriptors of counter-based events.
struct OneValue {
  ze_structure_type_t stype;
  void* pNext;
  std::uint32_t value;
};

struct ze_event_counter_based_desc_t {
  ze_structure_type_t stype;
  const void* pNext;
  std::uint32_t flags;
  ze_event_scope_flags_t signal;
  ze_event_scope_flags_t wait;
};

struct ze_group_size_t {
  std::uint32_t groupSizeX;
  std::uint32_t groupSizeY;
  std::uint32_t groupSizeZ;
};

// clang-format off
#define EVENTS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t* waits
ze_result_t zeInitDrivers(uint32_t*, ze_driver_handle_t*, OneValue* desc);
ze_result_t zeDriverGetLastErrorDescription(ze_driver_handle_t, const char**);
ze_context_handle_t zeDriverGetDefaultContext(ze_driver_handle_t);
ze_result_t zeDeviceGetRootDevice(ze_device_handle_t, ze_device_handle_t*);
ze_result_t zeDeviceSynchronize(ze_device_handle_t);

ze_result_t zeCommandQueueGetOrdinal(ze_command_queue_handle_t, uint32_t*);
ze_result_t zeCommandQueueGetIndex(ze_command_queue_handle_t, uint32_t*);
ze_result_t zeCommandQueueGetFlags(ze_command_queue_handle_t, ze_command_queue_flags_t*);
ze_result_t zeCommandQueueGetMode(ze_command_queue_handle_t, ze_command_queue_mode_t*);
ze_result_t zeCommandQueueGetPriority(ze_command_queue_handle_t, ze_command_queue_priority_t*);

ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t, uint64_t timeout);
ze_result_t zeCommandListGetDeviceHandle(ze_command_list_handle_t, ze_device_handle_t*);
ze_result_t zeCommandListGetContextHandle(ze_command_list_handle_t, ze_context_handle_t*);
ze_result_t zeCommandListGetOrdinal(ze_command_list_handle_t, uint32_t*);
ze_result_t zeCommandListGetFlags(ze_command_list_handle_t, ze_command_list_flags_t*);
ze_result_t zeCommandListIsImmediate(ze_command_list_handle_t, ze_bool_t*);
ze_result_t zeCommandListImmediateGetIndex(ze_command_list_handle_t, uint32_t*);
ze_result_t zeCommandListImmediateGetFlags(ze_command_list_handle_t, ze_command_queue_flags_t*);
ze_result_t zeCommandListImmediateGetMode(ze_command_list_handle_t, ze_command_queue_mode_t*);
ze_result_t zeCommandListImmediateGetPriority(ze_command_list_handle_t, ze_command_queue_priority_t*);
ze_result_t zeCommandListImmediateAppendCommandListsExp(ze_command_list_handle_t, uint32_t, ze_command_list_handle_t*, EVENTS);
ze_result_t zeCommandListImmediateAppendCommandListsWithParameters(ze_command_list_handle_t, uint32_t, ze_command_list_handle_t*, const void* next, EVENTS);
ze_result_t zeCommandListAppendLaunchKernelWithArguments(ze_command_list_handle_t, ze_kernel_handle_t, ze_group_count_t, ze_group_size_t, void** arguments, const void* next, EVENTS);
ze_result_t zeCommandListAppendMemoryCopyWithParameters(ze_command_list_handle_t, void*, const void*, size_t, const void* next, EVENTS);
ze_result_t zeCommandListAppendMemoryFillWithParameters(ze_command_list_handle_t, void*, const void* pattern, size_t pattern_size, size_t, const void* next, EVENTS);
ze_result_t zeCommandListAppendHostFunction(ze_command_list_handle_t, ze_host_function_callback_t, void* data, const void* next, EVENTS);

ze_result_t zeEventPoolGetContextHandle(ze_event_pool_handle_t, ze_context_handle_t*);
ze_result_t zeEventPoolGetFlags(ze_event_pool_handle_t, ze_event_pool_flags_t*);
ze_result_t zeEventGetEventPool(ze_event_handle_t, ze_event_pool_handle_t*);
ze_result_t zeEventGetSignalScope(ze_event_handle_t, ze_event_scope_flags_t*);
ze_result_t zeEventGetWaitScope(ze_event_handle_t, ze_event_scope_flags_t*);
ze_result_t zeEventCounterBasedCreate(ze_context_handle_t, ze_device_handle_t, const ze_event_counter_based_desc_t*, ze_event_handle_t*);
ze_result_t zeEventGetCounterBasedFlags(ze_event_handle_t, uint32_t*);

ze_result_t zeGraphCreateExt(ze_context_handle_t, const void* next, ze_graph_handle_t*);
ze_result_t zeGraphDestroyExt(ze_graph_handle_t);
ze_result_t zeGraphGetIdExt(ze_graph_handle_t, uint64_t*);
ze_result_t zeGraphGetPrimaryCommandListExt(ze_graph_handle_t, ze_command_list_handle_t*);
ze_result_t zeGraphSetDestructionCallbackExt(ze_graph_handle_t, ze_host_function_callback_t, void* data, const void* next);
ze_result_t zeGraphInstantiateExt(ze_graph_handle_t, const void* next, ze_executable_graph_handle_t*);
ze_result_t zeGraphIsEmptyExt(ze_graph_handle_t);
ze_result_t zeGraphDumpContentsExt(ze_graph_handle_t, const char* path, const void* next);
ze_result_t zeExecutableGraphGetSourceGraphExt(ze_executable_graph_handle_t, ze_graph_handle_t*);
ze_result_t zeExecutableGraphDestroyExt(ze_executable_graph_handle_t);
ze_result_t zeCommandListBeginGraphCaptureExt(ze_command_list_handle_t, const void* next);
ze_result_t zeCommandListBeginCaptureIntoGraphExt(ze_command_list_handle_t, ze_graph_handle_t, const void* next);
ze_result_t zeCommandListIsGraphCaptureEnabledExt(ze_command_list_handle_t);
ze_result_t zeCommandListEndGraphCaptureExt(ze_command_list_handle_t, const void* next, ze_graph_handle_t*);
ze_result_t zeCommandListGetGraphExt(ze_command_list_handle_t, ze_graph_handle_t*);
ze_result_t zeCommandListAppendGraphExt(ze_command_list_handle_t, ze_executable_graph_handle_t, const void* next, EVENTS);

ze_result_t zeGraphCreateExp(ze_context_handle_t, ze_graph_handle_t*, const void* next);
ze_result_t zeCommandListEndGraphCaptureExp(ze_command_list_handle_t, ze_graph_handle_t*, const void* next);
ze_result_t zeCommandListInstantiateGraphExp(ze_graph_handle_t, ze_executable_graph_handle_t*, const void* next);
decltype(zeGraphDestroyExt) zeGraphDestroyExp;
decltype(zeGraphSetDestructionCallbackExt) zeGraphSetDestructionCallbackExp;
decltype(zeGraphIsEmptyExt) zeGraphIsEmptyExp;
decltype(zeGraphDumpContentsExt) zeGraphDumpContentsExp;
decltype(zeExecutableGraphDestroyExt) zeExecutableGraphDestroyExp;
decltype(zeCommandListBeginGraphCaptureExt) zeCommandListBeginGraphCaptureExp;
decltype(zeCommandListBeginCaptureIntoGraphExt) zeCommandListBeginCaptureIntoGraphExp;
decltype(zeCommandListIsGraphCaptureEnabledExt) zeCommandListIsGraphCaptureEnabledExp;
decltype(zeCommandListGetGraphExt) zeCommandListGetGraphExp;
decltype(zeCommandListAppendGraphExt) zeCommandListAppendGraphExp;

ze_result_t zerGetLastErrorDescription(const char**);
uint32_t zerTranslateDeviceHandleToIdentifier(ze_device_handle_t);
ze_device_handle_t zerTranslateIdentifierToDeviceHandle(uint32_t);
ze_context_handle_t zerGetDefaultContext();
#undef EVENTS
// clang-format on

// NOLINTEND(readability-identifier-naming)
}  // namespace gpumock::level_zero
