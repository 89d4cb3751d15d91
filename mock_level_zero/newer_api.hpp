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
inline constexpr std::uint32_t ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE = 1 << 1;
inline constexpr std::uint32_t ZE_EVENT_COUNTER_BASED_FLAG_IPC = 1 << 3;
inline constexpr std::uint32_t ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP = 1 << 4;
inline constexpr std::uint32_t ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP = 1 << 5;
inline constexpr std::uint32_t ZE_EVENT_COUNTER_BASED_FLAG_GRAPH_EXTERNAL = 1 << 6;
inline constexpr std::uint32_t ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_IMMUTABLE_GRAPH = 1 << 0;
inline constexpr std::uint32_t ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_ARGUMENTS = 1 << 0;
inline constexpr std::uint32_t ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_COUNT = 1 << 1;
inline constexpr std::uint32_t ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_SIZE = 1 << 2;
inline constexpr std::uint32_t ZE_MUTABLE_COMMAND_EXP_FLAG_GLOBAL_OFFSET = 1 << 3;
inline constexpr std::uint32_t ZE_MUTABLE_COMMAND_EXP_FLAG_SIGNAL_EVENT = 1 << 4;
inline constexpr std::uint32_t ZE_MUTABLE_COMMAND_EXP_FLAG_WAIT_EVENTS = 1 << 5;
inline constexpr std::uint32_t ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION = 1 << 6;
inline constexpr std::uint32_t ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_HOST_ATOMICS = 1 << 2;
inline constexpr std::uint32_t ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_DEVICE_ATOMICS = 1 << 4;
inline constexpr std::uint32_t ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_SYSTEM_ATOMICS = 1 << 6;
inline constexpr std::uint32_t ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST = 1 << 1;

#define STRUCTURE_TYPE(name, value) \
  inline constexpr auto ZE_STRUCTURE_TYPE_##name = static_cast<ze_structure_type_t>(value)
STRUCTURE_TYPE(DEVICE_IP_VERSION_EXT, 0x1000f);
STRUCTURE_TYPE(IMAGE_VIEW_PLANAR_EXT_DESC, 0x10010);
STRUCTURE_TYPE(EVENT_QUERY_KERNEL_TIMESTAMPS_EXT_PROPERTIES, 0x10011);
STRUCTURE_TYPE(KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES, 0x10013);
STRUCTURE_TYPE(COUNTER_BASED_EVENT_POOL_EXP_DESC, 0x20014);
STRUCTURE_TYPE(MUTABLE_COMMAND_LIST_EXP_PROPERTIES, 0x20015);
STRUCTURE_TYPE(MUTABLE_COMMAND_LIST_EXP_DESC, 0x20016);
STRUCTURE_TYPE(MUTABLE_COMMAND_ID_EXP_DESC, 0x20017);
STRUCTURE_TYPE(MUTABLE_COMMANDS_EXP_DESC, 0x20018);
STRUCTURE_TYPE(MUTABLE_KERNEL_ARGUMENT_EXP_DESC, 0x20019);
STRUCTURE_TYPE(MUTABLE_GROUP_COUNT_EXP_DESC, 0x2001a);
STRUCTURE_TYPE(MUTABLE_GROUP_SIZE_EXP_DESC, 0x2001b);
STRUCTURE_TYPE(MUTABLE_GLOBAL_OFFSET_EXP_DESC, 0x2001c);
STRUCTURE_TYPE(BINDLESS_IMAGE_EXP_DESC, 0x2001e);
STRUCTURE_TYPE(PITCHED_IMAGE_EXP_DESC, 0x2001f);
STRUCTURE_TYPE(INIT_DRIVER_TYPE_DESC, 0x20021);
STRUCTURE_TYPE(COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC, 0x20036);
STRUCTURE_TYPE(EXTERNAL_MEMMAP_SYSMEM_EXT_DESC, 0x20037);
STRUCTURE_TYPE(EVENT_COUNTER_BASED_DESC, 0x2003a);
STRUCTURE_TYPE(EVENT_COUNTER_BASED_EXTERNAL_SYNC_ALLOCATION_DESC, 0x2003b);
STRUCTURE_TYPE(EVENT_COUNTER_BASED_EXTERNAL_AGGREGATE_STORAGE_DESC, 0x2003f);
STRUCTURE_TYPE(DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES, 0x20041);
STRUCTURE_TYPE(CUSTOM_PITCH_EXP_DESC, 0x20042);
STRUCTURE_TYPE(RECORD_REPLAY_GRAPH_EXT_PROPERTIES, 0x20047);
STRUCTURE_TYPE(RECORD_REPLAY_GRAPH_EXT_DUMP_DESC, 0x20048);
STRUCTURE_TYPE(RECORD_REPLAY_GRAPH_EXP_PROPERTIES, 0x30029);
STRUCTURE_TYPE(RECORD_REPLAY_GRAPH_EXP_DUMP_DESC, 0x30031);
#undef STRUCTURE_TYPE
inline constexpr auto ZES_STRUCTURE_TYPE_DEVICE_EXT_PROPERTIES =
    static_cast<ze_structure_type_t>(0x2d);

// The layout of most structs.
template <typename T>
struct Holding {
  ze_structure_type_t stype;
  void* pNext;
  T value;
};
using OneValue = Holding<std::uint32_t>;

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

struct ze_mutable_command_list_exp_properties_t {
  ze_structure_type_t stype;
  void* pNext;
  std::uint32_t mutableCommandListFlags;
  std::uint32_t mutableCommandFlags;
};

// What each update of a mutable command begins with.
template <typename T>
struct Mutation {
  ze_structure_type_t stype;
  const void* pNext;
  std::uint64_t commandId;
  T value;
};

struct MutatedArgument {
  std::uint32_t argIndex;
  size_t argSize;
  const void* pArgValue;
};

struct TimestampBuffers {
  ze_kernel_timestamp_result_t* pKernelTimestampsBuffer;
  ze_kernel_timestamp_result_t*
      pSynchronizedTimestampsBuffer;  // in nanoseconds of the host's clock
};

// The widths are of char, short, int, long, float, double and half.
struct ze_device_vector_width_properties_ext_t {
  ze_structure_type_t stype;
  void* pNext;
  std::uint32_t vector_width_size;
  std::uint32_t preferred[7];
  std::uint32_t native[7];
};

struct ze_physical_mem_properties_t {
  ze_structure_type_t stype;
  void* pNext;
  std::uint64_t id;
  std::uint64_t size;
};

using zes_uuid_t = ze_device_uuid_t;

struct zes_device_ext_properties_t {
  ze_structure_type_t stype;
  void* pNext;
  zes_uuid_t uuid;
  ze_device_type_t type;
  ze_device_property_flags_t flags;
};

struct zes_subdevice_exp_properties_t {
  ze_structure_type_t stype;
  void* pNext;
  std::uint32_t subdeviceId;
  zes_uuid_t uuid;
};

// clang-format off
#define EVENTS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t* waits
ze_result_t zeInitDrivers(uint32_t*, ze_driver_handle_t*, OneValue* desc);
ze_result_t zeDriverGetLastErrorDescription(ze_driver_handle_t, const char**);
ze_context_handle_t zeDriverGetDefaultContext(ze_driver_handle_t);
ze_result_t zeDeviceGetRootDevice(ze_device_handle_t, ze_device_handle_t*);
ze_result_t zeDeviceSynchronize(ze_device_handle_t);
ze_result_t zeDeviceGetVectorWidthPropertiesExt(ze_device_handle_t, uint32_t*, ze_device_vector_width_properties_ext_t*);
ze_result_t zeModuleGetDeviceHandle(ze_module_handle_t, ze_device_handle_t*);
ze_result_t zeKernelGetModuleHandle(ze_kernel_handle_t, ze_module_handle_t*);

decltype(zeImageViewCreateExp) zeImageViewCreateExt;
ze_result_t zeMemGetPitchFor2dImage(ze_context_handle_t, ze_device_handle_t, size_t width, size_t height, unsigned element_size, size_t*);
ze_result_t zeMemSetAtomicAccessAttributeExp(ze_context_handle_t, ze_device_handle_t, const void*, size_t, uint32_t);
ze_result_t zeMemGetAtomicAccessAttributeExp(ze_context_handle_t, ze_device_handle_t, const void*, size_t, uint32_t*);
ze_result_t zeMemPutIpcHandle(ze_context_handle_t, ze_ipc_mem_handle_t);
ze_result_t zeMemGetIpcHandleFromFileDescriptorExp(ze_context_handle_t, uint64_t descriptor, ze_ipc_mem_handle_t*);
ze_result_t zeMemGetFileDescriptorFromIpcHandleExp(ze_context_handle_t, ze_ipc_mem_handle_t, uint64_t* descriptor);
ze_result_t zeMemGetIpcHandleWithProperties(ze_context_handle_t, const void*, void* next, ze_ipc_mem_handle_t*);
ze_result_t zePhysicalMemGetProperties(ze_context_handle_t, ze_physical_mem_handle_t, ze_physical_mem_properties_t*);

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
ze_result_t zeCommandListAppendLaunchKernelWithParameters(ze_command_list_handle_t, ze_kernel_handle_t, const ze_group_count_t*, const void* next, EVENTS);

ze_result_t zeCommandListCreateCloneExp(ze_command_list_handle_t, ze_command_list_handle_t*);
ze_result_t zeCommandListIsMutableExp(ze_command_list_handle_t, ze_bool_t*);
ze_result_t zeCommandListGetNextCommandIdExp(ze_command_list_handle_t, const OneValue* desc, uint64_t*);
ze_result_t zeCommandListGetNextCommandIdWithKernelsExp(ze_command_list_handle_t, const OneValue* desc, uint32_t, ze_kernel_handle_t*, uint64_t*);
ze_result_t zeCommandListUpdateMutableCommandsExp(ze_command_list_handle_t, const OneValue* desc);
ze_result_t zeCommandListUpdateMutableCommandSignalEventExp(ze_command_list_handle_t, uint64_t, ze_event_handle_t);
ze_result_t zeCommandListUpdateMutableCommandWaitEventsExp(ze_command_list_handle_t, uint64_t, uint32_t, ze_event_handle_t*);
ze_result_t zeCommandListUpdateMutableCommandKernelsExp(ze_command_list_handle_t, uint32_t, uint64_t*, ze_kernel_handle_t*);

ze_result_t zeEventQueryKernelTimestampsExt(ze_event_handle_t, ze_device_handle_t, uint32_t*, Holding<TimestampBuffers>*);
ze_result_t zeEventPoolPutIpcHandle(ze_context_handle_t, ze_ipc_event_pool_handle_t);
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

ze_result_t zesInit(uint32_t flags);
ze_result_t zesDriverGet(uint32_t*, zes_driver_handle_t*);
ze_result_t zesDriverGetExtensionProperties(zes_driver_handle_t, uint32_t*, ze_driver_extension_properties_t*);
ze_result_t zesDriverGetDeviceByUuidExp(zes_driver_handle_t, zes_uuid_t, zes_device_handle_t*, ze_bool_t* is_sub_device, uint32_t* sub_device);
ze_result_t zesDeviceGet(zes_driver_handle_t, uint32_t*, zes_device_handle_t*);
ze_result_t zesDeviceGetSubDevicePropertiesExp(zes_device_handle_t, uint32_t*, zes_subdevice_exp_properties_t*);

ze_result_t zerGetLastErrorDescription(const char**);
uint32_t zerTranslateDeviceHandleToIdentifier(ze_device_handle_t);
ze_device_handle_t zerTranslateIdentifierToDeviceHandle(uint32_t);
ze_context_handle_t zerGetDefaultContext();
#undef EVENTS
// clang-format on

// NOLINTEND(readability-identifier-naming)
}  // namespace gpumock::level_zero
