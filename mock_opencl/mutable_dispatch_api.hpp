// cl_khr_command_buffer_mutable_dispatch is provisional too, and is declared as of revision 0.9.5.
#pragma once

#include "mock_opencl/command_buffer_api.hpp"

#ifndef cl_khr_command_buffer_mutable_dispatch
#define CL_INVALID_MUTABLE_COMMAND_KHR -1141
#define CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR 0x12B0
#define CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR 0x12B1
#define CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR (1 << 0)
#define CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR (1 << 1)
#define CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR (1 << 2)
#define CL_MUTABLE_DISPATCH_ARGUMENTS_KHR (1 << 3)
#define CL_MUTABLE_DISPATCH_EXEC_INFO_KHR (1 << 4)
#define CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR 0x12A0
#define CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR 0x12A1
#define CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR 0x12AD
#define CL_MUTABLE_DISPATCH_KERNEL_KHR 0x12A3
#define CL_MUTABLE_DISPATCH_DIMENSIONS_KHR 0x12A4
#define CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR 0x12A5
#define CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR 0x12A6
#define CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR 0x12A7
#endif

#ifndef CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR
#define CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR 0x12A2
#endif
#ifndef CL_MUTABLE_DISPATCH_ASSERTS_KHR
#define CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B7
#define CL_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B8
#define CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR (1 << 0)
#endif

namespace gpumock::opencl {

inline constexpr const char* mutable_dispatch_extension = "cl_khr_command_buffer_mutable_dispatch";

namespace revision {
inline constexpr cl_version update_arrays = CL_MAKE_VERSION(0, 9, 2);
inline constexpr cl_version latest_mutable_dispatch = CL_MAKE_VERSION(0, 9, 5);
}  // namespace revision

// cl_mutable_dispatch_config_khr.
struct DispatchUpdate {
  static constexpr cl_uint type = 0;
  // An argument by its index, or execution information by its name.
  struct Setting {
    cl_uint key;
    size_t size;
    const void* value;
  };

  cl_mutable_command_khr command;
  cl_uint num_args, num_svm_args, num_exec_infos, work_dim;
  const Setting *arg_list, *arg_svm_list, *exec_info_list;
  const size_t *global_work_offset, *global_work_size, *local_work_size;
};

cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr, cl_uint, const cl_uint*, const void**);
cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr, cl_uint, size_t, void*, size_t*);

}  // namespace gpumock::opencl
