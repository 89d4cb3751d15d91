// cl_khr_command_buffer is provisional: installed headers have any revision of it, or hide it. So
// its functions are declared here, as of revision 0.9.5, where they hide those of the headers.
#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#ifndef cl_khr_command_buffer
using cl_command_buffer_khr = struct _cl_command_buffer_khr*;
using cl_mutable_command_khr = struct _cl_mutable_command_khr*;
using cl_sync_point_khr = cl_uint;
#define CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR 0x12A9
#define CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR 0x12AA
#define CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR (1 << 0)
#define CL_COMMAND_BUFFER_FLAGS_KHR 0x1293
#define CL_INVALID_COMMAND_BUFFER_KHR -1138
#define CL_INVALID_SYNC_POINT_WAIT_LIST_KHR -1139
#define CL_INCOMPATIBLE_COMMAND_QUEUE_KHR -1140
#define CL_COMMAND_BUFFER_QUEUES_KHR 0x1294
#define CL_COMMAND_BUFFER_NUM_QUEUES_KHR 0x1295
#define CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR 0x1296
#define CL_COMMAND_BUFFER_STATE_KHR 0x1297
#define CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR 0x1298
#define CL_COMMAND_BUFFER_STATE_RECORDING_KHR 0
#define CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR 1
#define CL_COMMAND_COMMAND_BUFFER_KHR 0x12A8
#endif

// What revisions have added or dropped.
#ifndef CL_COMMAND_BUFFER_CONTEXT_KHR
#define CL_COMMAND_BUFFER_CONTEXT_KHR 0x1299
#endif
#ifndef CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR
#define CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR 0x129A
#endif
#ifndef CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR
#define CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR (1 << 3)
#endif
#ifndef CL_COMMAND_BUFFER_STATE_PENDING_KHR
#define CL_COMMAND_BUFFER_STATE_PENDING_KHR 2
#endif
#ifndef CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR
#define CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR (1 << 0)
#define CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR (1 << 2)
#endif
#ifndef CL_COMMAND_BUFFER_MUTABLE_KHR
#define CL_COMMAND_BUFFER_MUTABLE_KHR (1 << 1)
#endif

namespace gpumock::opencl {

inline constexpr const char* command_buffer_extension = "cl_khr_command_buffer";

// The first revision with each change.
namespace revision {
inline constexpr cl_version single_finalization = CL_MAKE_VERSION(0, 9, 1);
inline constexpr cl_version context_query = CL_MAKE_VERSION(0, 9, 2);
inline constexpr cl_version svm_commands = CL_MAKE_VERSION(0, 9, 4);
inline constexpr cl_version command_properties = CL_MAKE_VERSION(0, 9, 5);
inline constexpr cl_version supported_queue_properties = CL_MAKE_VERSION(0, 9, 6);
inline constexpr cl_version queues_checked_on_enqueue = CL_MAKE_VERSION(0, 9, 7);
inline constexpr cl_version no_pending_state = CL_MAKE_VERSION(0, 9, 8);
}  // namespace revision

// The parameters that every command has, around its own.
template <typename... Own>
using RecordCommand = cl_int(cl_command_buffer_khr, cl_command_queue, const cl_properties*, Own...,
                             cl_uint, const cl_sync_point_khr*, cl_sync_point_khr*,
                             cl_mutable_command_khr*);

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint, const cl_command_queue*,
                                               const cl_properties*, cl_int*);
cl_int clRetainCommandBufferKHR(cl_command_buffer_khr);
cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr);
cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr);
cl_int clEnqueueCommandBufferKHR(cl_uint, cl_command_queue*, cl_command_buffer_khr, cl_uint,
                                 const cl_event*, cl_event*);
cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr, cl_uint, size_t, void*, size_t*);
RecordCommand<> clCommandBarrierWithWaitListKHR;
RecordCommand<cl_mem, cl_mem, size_t, size_t, size_t> clCommandCopyBufferKHR;
RecordCommand<cl_mem, cl_mem, const size_t*, const size_t*, const size_t*, size_t, size_t, size_t,
              size_t>
    clCommandCopyBufferRectKHR;
RecordCommand<cl_mem, cl_mem, size_t, const size_t*, const size_t*> clCommandCopyBufferToImageKHR;
RecordCommand<cl_mem, cl_mem, const size_t*, const size_t*, const size_t*> clCommandCopyImageKHR;
RecordCommand<cl_mem, cl_mem, const size_t*, const size_t*, size_t> clCommandCopyImageToBufferKHR;
RecordCommand<cl_mem, const void*, size_t, size_t, size_t> clCommandFillBufferKHR;
RecordCommand<cl_mem, const void*, const size_t*, const size_t*> clCommandFillImageKHR;
RecordCommand<cl_kernel, cl_uint, const size_t*, const size_t*, const size_t*>
    clCommandNDRangeKernelKHR;
RecordCommand<void*, const void*, size_t> clCommandSVMMemcpyKHR;
RecordCommand<void*, const void*, size_t, size_t> clCommandSVMMemFillKHR;

// A command's signature before revision 0.9.5, when only a kernel took properties.
template <typename Signature>
struct WithoutProperties;

template <typename... Rest>
struct WithoutProperties<cl_int(cl_command_buffer_khr, cl_command_queue, const cl_properties*,
                                Rest...)> {
  using Signature = cl_int(cl_command_buffer_khr, cl_command_queue, Rest...);
};

}  // namespace gpumock::opencl
