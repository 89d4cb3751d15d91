#include "opencl/command_buffer.hpp"

#include <cstring>

namespace gpumock::rt {
namespace detail::ocl {
namespace {

constexpr cl_device_info extensions_with_version_query = 0x1060;
constexpr cl_device_info capabilities_query = 0x12A9;
constexpr cl_device_info required_queue_properties_query = 0x12AA;
constexpr cl_bitfield simultaneous_use_capability = 1 << 2;
constexpr cl_ulong flags_property = 0x1293;
constexpr cl_ulong simultaneous_use_flag = 1 << 0;

struct versioned_name {
  cl_uint version;
  char name[64];
};

constexpr cl_uint revision_0_9(cl_uint patch) { return 9U << 12 | patch; }

}  // namespace

command_buffer_api::command_buffer_api(const device& target) : device_(target) {
  const auto& query = api().clGetDeviceInfo;
  const cl_uint revision = opencl::command_buffer_revision(target).value_or(0);
  all_take_properties_ = revision >= revision_0_9(5);
  has_pending_state_ = revision < revision_0_9(8);
  uses_simultaneous_flag_ =
      has_pending_state_ && (query.value<cl_bitfield>(handle_of(target), capabilities_query) &
                             simultaneous_use_capability) != 0;
  queue_properties_ =
      query.value<cl_command_queue_properties>(handle_of(target), required_queue_properties_query);
  finalize_ = find<cl_int(cl_command_buffer_khr)>("clFinalizeCommandBufferKHR");
  release_ = find<cl_int(cl_command_buffer_khr)>("clReleaseCommandBufferKHR");
  enqueue_ = find<std::remove_pointer_t<decltype(enqueue_.unchecked)>>("clEnqueueCommandBufferKHR");
}

command_buffer command_buffer_api::create(cl_command_queue runner) const {
  const auto function =
      find<cl_command_buffer_khr(cl_uint, const cl_command_queue*, const cl_ulong*, cl_int*)>(
          "clCreateCommandBufferKHR");
  const cl_ulong properties[] = {flags_property, simultaneous_use_flag, 0};
  cl_int code = CL_SUCCESS;
  cl_command_buffer_khr made =
      function.unchecked(1, &runner, uses_simultaneous_flag_ ? properties : nullptr, &code);
  check(function.name, code);
  return {made, release_.unchecked};
}

// The arguments have the types of the function's own parameters, which come between those that
// every clCommand* function has.
template <typename... Parameters>
void command_buffer_api::record(const char* name, bool has_properties, cl_command_buffer_khr to,
                                Parameters... arguments) const {
  const auto call = [&]<typename... Properties>(Properties... properties) {
    find<cl_int(cl_command_buffer_khr, cl_command_queue, Properties..., Parameters..., cl_uint,
                const cl_uint*, cl_uint*, void*)>(name)(to, nullptr, properties..., arguments..., 0,
                                                        nullptr, nullptr, nullptr);
  };
  has_properties ? call(static_cast<const cl_ulong*>(nullptr)) : call();
}

void command_buffer_api::add_barrier(cl_command_buffer_khr to) const {
  record("clCommandBarrierWithWaitListKHR", all_take_properties_, to);
}

void command_buffer_api::add(cl_command_buffer_khr to, const copy_command& work) const {
  record("clCommandCopyBufferKHR", all_take_properties_, to, handle_of(work.source.get_buffer()),
         handle_of(work.destination.get_buffer()), work.source.byte_offset(),
         work.destination.byte_offset(), work.source.byte_size());
}

void command_buffer_api::add(cl_command_buffer_khr to, const fill_command& work) const {
  record("clCommandFillBufferKHR", all_take_properties_, to,
         handle_of(work.destination.get_buffer()), static_cast<const void*>(work.pattern.data()),
         work.pattern.size(), work.destination.byte_offset(), work.destination.byte_size());
}

void command_buffer_api::add(cl_command_buffer_khr to, const launch_command& work) const {
  const range& global = work.size.get_global_range();
  const std::optional<range>& local = work.size.get_local_range();
  const std::size_t* no_offset = nullptr;
  const auto arguments_lock = set_arguments(work);
  record("clCommandNDRangeKernelKHR", /*has_properties=*/true, to, handle_of(work.function),
         cl_uint{global.dimensions()}, no_offset, global.sizes().data(),
         local ? local->sizes().data() : nullptr);
}

void command_buffer_api::enqueue(cl_command_buffer_khr finalized) const {
  enqueue_(0, nullptr, finalized, 0, nullptr, nullptr);
}

void command_buffer_api::retain(cl_command_buffer_khr shared) const {
  find<cl_int(cl_command_buffer_khr)>("clRetainCommandBufferKHR")(shared);
}

}  // namespace detail::ocl

std::optional<cl_uint> opencl::command_buffer_revision(const device& target) {
  using namespace detail::ocl;
  detail::require_backend(target, backend::opencl);
  if (!target.has_extension(command_buffer_extension)) return std::nullopt;
  const auto& query = api().clGetDeviceInfo;
  if (!target.has_extension("cl_khr_extended_versioning") &&
      !is_at_least(query.text(handle_of(target), CL_DEVICE_VERSION), 3, 0)) {
    return std::nullopt;
  }
  for (const versioned_name& each :
       query.list<versioned_name>(handle_of(target), extensions_with_version_query)) {
    if (std::strncmp(each.name, command_buffer_extension, sizeof each.name) == 0) {
      return each.version;
    }
  }
  return std::nullopt;
}

}  // namespace gpumock::rt
