// Names the ledger's kind for each handle type, without including a vendor's headers.
#pragma once

struct _cl_device_id;
struct _cl_context;
struct _cl_command_queue;
struct _cl_mem;
struct _cl_sampler;
struct _cl_program;
struct _cl_kernel;
struct _cl_event;
struct _cl_command_buffer_khr;

struct CUctx_st;
struct CUstream_st;
struct CUevent_st;
struct CUmod_st;
struct CUlib_st;
struct CUgraph_st;
struct CUgraphExec_st;
struct CUmemPoolHandle_st;
struct CUuserObject_st;
struct CUlinkState_st;

struct _ze_context_handle_t;
struct _ze_command_queue_handle_t;
struct _ze_command_list_handle_t;
struct _ze_fence_handle_t;
struct _ze_event_pool_handle_t;
struct _ze_event_handle_t;
struct _ze_module_handle_t;
struct _ze_module_build_log_handle_t;
struct _ze_kernel_handle_t;
struct _ze_graph_handle_t;
struct _ze_executable_graph_handle_t;

struct ihipStream_t;
struct ihipEvent_t;
struct ihipModule_t;
struct ihipGraph;
struct hipGraphExec;
struct ihipMemPoolHandle_t;

namespace gpumock {

template <typename Handle>
struct HandleKind;

template <typename Handle>
inline constexpr const char* kind_name = HandleKind<Handle>::name;

#define GPUMOCK_HANDLE_KIND(type, spelling)       \
  template <>                                     \
  struct HandleKind<type*> {                      \
    static constexpr const char* name = spelling; \
  }

GPUMOCK_HANDLE_KIND(_cl_device_id, "cl_device_id");
GPUMOCK_HANDLE_KIND(_cl_context, "cl_context");
GPUMOCK_HANDLE_KIND(_cl_command_queue, "cl_command_queue");
GPUMOCK_HANDLE_KIND(_cl_mem, "cl_mem");
GPUMOCK_HANDLE_KIND(_cl_sampler, "cl_sampler");
GPUMOCK_HANDLE_KIND(_cl_program, "cl_program");
GPUMOCK_HANDLE_KIND(_cl_kernel, "cl_kernel");
GPUMOCK_HANDLE_KIND(_cl_event, "cl_event");
GPUMOCK_HANDLE_KIND(_cl_command_buffer_khr, "cl_command_buffer_khr");

GPUMOCK_HANDLE_KIND(CUctx_st, "CUcontext");
GPUMOCK_HANDLE_KIND(CUstream_st, "CUstream");
GPUMOCK_HANDLE_KIND(CUevent_st, "CUevent");
GPUMOCK_HANDLE_KIND(CUmod_st, "CUmodule");
GPUMOCK_HANDLE_KIND(CUlib_st, "CUlibrary");
GPUMOCK_HANDLE_KIND(CUgraph_st, "CUgraph");
GPUMOCK_HANDLE_KIND(CUgraphExec_st, "CUgraphExec");
GPUMOCK_HANDLE_KIND(CUmemPoolHandle_st, "CUmemoryPool");
GPUMOCK_HANDLE_KIND(CUuserObject_st, "CUuserObject");
GPUMOCK_HANDLE_KIND(CUlinkState_st, "CUlinkState");

GPUMOCK_HANDLE_KIND(_ze_context_handle_t, "ze_context_handle_t");
GPUMOCK_HANDLE_KIND(_ze_command_queue_handle_t, "ze_command_queue_handle_t");
GPUMOCK_HANDLE_KIND(_ze_command_list_handle_t, "ze_command_list_handle_t");
GPUMOCK_HANDLE_KIND(_ze_fence_handle_t, "ze_fence_handle_t");
GPUMOCK_HANDLE_KIND(_ze_event_pool_handle_t, "ze_event_pool_handle_t");
GPUMOCK_HANDLE_KIND(_ze_event_handle_t, "ze_event_handle_t");
GPUMOCK_HANDLE_KIND(_ze_module_handle_t, "ze_module_handle_t");
GPUMOCK_HANDLE_KIND(_ze_module_build_log_handle_t, "ze_module_build_log_handle_t");
GPUMOCK_HANDLE_KIND(_ze_kernel_handle_t, "ze_kernel_handle_t");
GPUMOCK_HANDLE_KIND(_ze_graph_handle_t, "ze_graph_handle_t");
GPUMOCK_HANDLE_KIND(_ze_executable_graph_handle_t, "ze_executable_graph_handle_t");

GPUMOCK_HANDLE_KIND(ihipStream_t, "hipStream_t");
GPUMOCK_HANDLE_KIND(ihipEvent_t, "hipEvent_t");
GPUMOCK_HANDLE_KIND(ihipModule_t, "hipModule_t");
GPUMOCK_HANDLE_KIND(ihipGraph, "hipGraph_t");
GPUMOCK_HANDLE_KIND(hipGraphExec, "hipGraphExec_t");
GPUMOCK_HANDLE_KIND(ihipMemPoolHandle_t, "hipMemPool_t");

#undef GPUMOCK_HANDLE_KIND

}  // namespace gpumock
