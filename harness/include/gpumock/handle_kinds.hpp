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

#undef GPUMOCK_HANDLE_KIND

}  // namespace gpumock
