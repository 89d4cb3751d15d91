#include "opencl/errors.hpp"

namespace gpumock::rt::detail::ocl {
namespace {

struct known_code {
  cl_int code;
  const char* name;
  errc meaning;
};

// What the calls that the runtime makes can return.
#define CODE(code, meaning) \
  { code, #code, errc::meaning }
constexpr known_code known_codes[] = {
    CODE(CL_DEVICE_NOT_FOUND, platform),
    CODE(CL_DEVICE_NOT_AVAILABLE, platform),
    CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE, memory_allocation),
    CODE(CL_OUT_OF_HOST_MEMORY, memory_allocation),
    CODE(CL_INVALID_BUFFER_SIZE, memory_allocation),
    CODE(CL_OUT_OF_RESOURCES, runtime),
    CODE(CL_DEVICE_PARTITION_FAILED, runtime),
    CODE(CL_COMPILER_NOT_AVAILABLE, feature_not_supported),
    CODE(CL_INVALID_QUEUE_PROPERTIES, feature_not_supported),
    CODE(CL_BUILD_PROGRAM_FAILURE, build),
    CODE(CL_INVALID_BUILD_OPTIONS, build),
    CODE(CL_INVALID_BINARY, build),
    CODE(CL_INVALID_PROGRAM_EXECUTABLE, kernel),
    CODE(CL_INVALID_KERNEL_NAME, kernel),
    CODE(CL_INVALID_KERNEL_DEFINITION, kernel),
    CODE(CL_INVALID_ARG_INDEX, kernel_argument),
    CODE(CL_INVALID_ARG_VALUE, kernel_argument),
    CODE(CL_INVALID_ARG_SIZE, kernel_argument),
    CODE(CL_INVALID_KERNEL_ARGS, kernel_argument),
    CODE(CL_INVALID_SAMPLER, kernel_argument),
    CODE(CL_INVALID_WORK_DIMENSION, nd_range),
    CODE(CL_INVALID_WORK_GROUP_SIZE, nd_range),
    CODE(CL_INVALID_WORK_ITEM_SIZE, nd_range),
    CODE(CL_INVALID_GLOBAL_WORK_SIZE, nd_range),
    CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, event),
    CODE(CL_MEM_COPY_OVERLAP, invalid),
    CODE(CL_MISALIGNED_SUB_BUFFER_OFFSET, invalid),
    CODE(CL_INVALID_VALUE, invalid),
    CODE(CL_INVALID_PLATFORM, invalid),
    CODE(CL_INVALID_DEVICE, invalid),
    CODE(CL_INVALID_CONTEXT, invalid),
    CODE(CL_INVALID_COMMAND_QUEUE, invalid),
    CODE(CL_INVALID_MEM_OBJECT, invalid),
    CODE(CL_INVALID_PROGRAM, invalid),
    CODE(CL_INVALID_KERNEL, invalid),
    CODE(CL_INVALID_EVENT, invalid),
    CODE(CL_INVALID_EVENT_WAIT_LIST, invalid),
    CODE(CL_INVALID_OPERATION, invalid),
    CODE(CL_INVALID_PROPERTY, invalid),
    CODE(CL_INVALID_DEVICE_PARTITION_COUNT, invalid),
    {-1138, "CL_INVALID_COMMAND_BUFFER_KHR", errc::invalid},
    {-1139, "CL_INVALID_SYNC_POINT_WAIT_LIST_KHR", errc::invalid},
    {-1140, "CL_INCOMPATIBLE_COMMAND_QUEUE_KHR", errc::feature_not_supported},
};
#undef CODE

known_code look_up_code(cl_int code) {
  for (const known_code& known : known_codes) {
    if (known.code == code) return known;
  }
  return {code, "an unknown code", errc::runtime};
}

}  // namespace

std::string describe_code(cl_int code) {
  return look_up_code(code).name + (" (" + std::to_string(code) + ')');
}

exception call_failure(const char* call, cl_int code, const std::string& subject) {
  std::string message = call + (" failed with " + describe_code(code));
  if (!subject.empty()) message += " for " + subject;
  return {look_up_code(code).meaning, message, call, code};
}

}  // namespace gpumock::rt::detail::ocl
