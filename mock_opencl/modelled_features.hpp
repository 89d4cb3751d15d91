// What a profile may advertise without the fake then answering falsely. `gpumock profile` leaves
// out the rest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "mock_opencl/mutable_dispatch_api.hpp"

namespace gpumock::opencl {

inline constexpr std::string_view modelled_extensions[] = {
    // With functions, or with rules for the core ones.
    "cl_ext_migrate_memobject", "cl_intel_global_variable_access", "cl_intel_unified_shared_memory",
    "cl_khr_command_buffer", "cl_khr_create_command_queue", "cl_khr_icd", "cl_khr_il_program",
    "cl_khr_image2d_from_buffer", "cl_khr_subgroups", "cl_khr_suggested_local_work_size",
    // With queries.
    "cl_intel_required_subgroup_size", "cl_khr_device_uuid", "cl_khr_extended_versioning",
    "cl_khr_pci_bus_info", "cl_nv_device_attribute_query",
    // For kernels alone.
    "cl_khr_3d_image_writes", "cl_khr_byte_addressable_store", "cl_khr_extended_bit_ops",
    "cl_khr_fp16", "cl_khr_fp64", "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics", "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics", "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics", "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration", "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce", "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic", "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative", "cl_nv_compiler_options",
    "cl_nv_pragma_unroll"};

inline bool models_extension(std::string_view name, cl_version version) {
  // A revision later than the last that is known may have other signatures.
  if (name == command_buffer_extension) return version <= revision::no_pending_state;
  if (name == mutable_dispatch_extension)
    return version >= revision::update_arrays && version <= revision::latest_mutable_dispatch;
  return std::ranges::count(modelled_extensions, name) != 0;
}

// The other features of OpenCL C need nothing of the host API.
inline bool models_feature(std::string_view name) {
  return name != "__opencl_c_pipes" && name != "__opencl_c_device_enqueue" &&
         !name.starts_with("__opencl_c_integer_dot_product") &&
         !name.starts_with("__opencl_c_ext_") && !name.starts_with("__opencl_c_kernel_clock");
}

// Of a device's answer. 0 means that a number must be 0, and a text or a list empty.
constexpr std::uint64_t modelled_bits(cl_device_info query) {
  switch (query) {
    case CL_DEVICE_SVM_CAPABILITIES:
      return CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
             CL_DEVICE_SVM_ATOMICS;
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    case CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
      return CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
      return CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
             CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR |
             CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR;
    case CL_DEVICE_BUILT_IN_KERNELS:
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
      return 0;
    default:
      return UINT64_MAX;
  }
}

}  // namespace gpumock::opencl
