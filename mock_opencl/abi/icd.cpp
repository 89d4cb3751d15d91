// Builds the dispatch table, the lookup by name and the exports from the table of entry points.
#include <CL/cl_icd.h>

#include <array>
#include <string_view>

#include "core/os/lock.hpp"
#include "mock_opencl/abi/codes.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/abi/extensions.hpp"
#include "mock_opencl/api/platform.hpp"
#include "mock_opencl/objects/allocation.hpp"
#include "mock_opencl/profile.hpp"
#include "mock_opencl/query.hpp"

namespace gpumock::opencl {
namespace {

// Its spans are filled in when the library is loaded.
constinit core::Api api{
    .names = {"opencl"}, .out_of_memory = CL_OUT_OF_HOST_MEMORY, .check_profile = check_profile};

constexpr core::FaultCodes fault_codes{.resources = CL_OUT_OF_HOST_MEMORY};

// The Direct3D slots have no signature on Linux, where no loader calls them.
template <typename Slot>
using SlotSignature = std::conditional_t<std::is_function_v<std::remove_pointer_t<Slot>>,
                                         std::remove_pointer_t<Slot>, cl_int()>;

template <core::EntryPoint& entry, auto body, typename Signature>
using Boundary = core::Boundary<entry, body, Convention<Signature>, Signature>;

// The handle that tells which platform a call is meant for.
template <typename... Rest>
const void* subject_of(const void* first, Rest... /*rest*/) {
  return first;
}

const void* subject_of(cl_uint /*count*/, const cl_command_queue* queues,
                       const cl_properties* /*properties*/) {
  return queues && core::is_readable(queues, sizeof *queues) ? *queues : nullptr;
}

template <typename... Rest>
const void* subject_of(cl_uint /*count*/, cl_command_queue* /*queues*/,
                       cl_command_buffer_khr buffer, Rest... /*rest*/) {
  return buffer;
}

// The body that each reach gives a row. A command's body before revision 0.9.5 is NAME_early.
#define REACH_slot(name, body, ...) constexpr auto name##_body = body;
#define REACH_extension(name, body, extension)                                         \
  constexpr auto name##_body = [](auto... arguments) -> decltype(body(arguments...)) { \
    TRY(check_extension_call(subject_of(arguments...), extension));                    \
    return body(arguments...);                                                         \
  };
#define REACH_command(name, body, since)                                              \
  REACH_extension(name, body, command_buffer_extension) constexpr auto name##_early = \
      [](auto buffer, auto queue, auto... rest) {                                     \
        return name##_body(buffer, queue, nullptr, rest...);                          \
      };
#define MODELLED(name, body, purpose, risk, form, reach, ...)             \
  constexpr auto name##_call = &InForm<form, decltype(name)>::call<body>; \
  REACH_##reach(name, name##_call, __VA_ARGS__)
#define NOT_MODELLED(name, feature, code) \
  constexpr auto name##_body = [](auto...) { return core::unsupported(code, feature); };
#define TABLE "mock_opencl/abi/entry_points.def"
#include TABLE

#define BOUNDARY(entry, name, ...) Boundary<entry, name##_body, decltype(name)>
#include "core/calls/generate_entry_points.def"

template <typename Boundary, typename Function = decltype(Boundary::enter)>
struct PerPlatform;

template <typename Boundary, typename R, typename... Arguments>
struct PerPlatform<Boundary, R(Arguments...)> {
  template <unsigned PlatformIndex>
  static R enter(Arguments... arguments) {
    const ThroughPlatform through(PlatformIndex);
    return Boundary::enter(arguments...);
  }

  template <unsigned... PlatformIndex>
  static ExtensionFunction::Addresses addresses(std::integer_sequence<unsigned, PlatformIndex...>) {
    return {reinterpret_cast<void*>(&enter<PlatformIndex>)...};
  }
};

cl_icd_dispatch dispatch;

// What a loader asks while it starts is not the application's doing, so it is neither logged nor
// failed.
template <auto body, typename... Arguments>
cl_int answer_loader(Arguments... arguments) {
  const core::MachineLock lock;
  const Result<> result = body(arguments...);
  return result.ok() ? CL_SUCCESS : static_cast<cl_int>(result.failure().code);
}

// Khronos's loader asks through the dispatch table, and asks for the suffix last.
cl_int enter_get_platform_info(cl_platform_id platform, cl_platform_info name, size_t capacity,
                               void* value, size_t* size_out) {
  if (is_being_introduced(platform)) {
    return answer_loader<introduce_platform>(platform, name, capacity, value, size_out);
  }
  return clGetPlatformInfo_boundary::enter(platform, name, capacity, value, size_out);
}

template <typename Boundary, typename Slot>
void fill_slot(core::EntryPoint& entry, Slot& slot) {
  entry.original = reinterpret_cast<core::AnyFunction>(&Boundary::original);
  slot = reinterpret_cast<Slot>(&Boundary::enter);
}

template <typename Boundary>
void add_revision(core::EntryPoint& entry, std::string_view extension, cl_version since = 0) {
  add_extension_function({&entry, extension, since,
                          reinterpret_cast<core::AnyFunction>(&Boundary::original),
                          PerPlatform<Boundary>::addresses(
                              std::make_integer_sequence<unsigned, core::max_platforms>{})});
}

[[gnu::constructor]] void register_driver() {
#define OFFER_slot(name, ...) \
  dispatch.name = reinterpret_cast<decltype(dispatch.name)>(&name##_boundary::enter);
#define OFFER_extension(name, extension) add_revision<name##_boundary>(name##_entry, extension);
#define OFFER_command(name, since)                                                         \
  add_revision<                                                                            \
      Boundary<name##_entry, name##_early, WithoutProperties<decltype(name)>::Signature>>( \
      name##_entry, command_buffer_extension, since);                                      \
  add_revision<name##_boundary>(name##_entry, command_buffer_extension,                    \
                                revision::command_properties);
#define MODELLED(name, body, purpose, risk, form, reach, ...) OFFER_##reach(name, __VA_ARGS__)
#define NOT_MODELLED(name, ...)                                                             \
  fill_slot<Boundary<name##_refused, name##_body, SlotSignature<decltype(dispatch.name)>>>( \
      name##_refused, dispatch.name);
#include TABLE
#undef TABLE
  dispatch.clGetPlatformInfo = enter_get_platform_info;
  api.device_lost = execution_failure_code;
  api.names.codes = result_codes();
  static constexpr const core::Kind* kinds[] = {
      &Device::kind,    &Context::kind,   &Queue::kind,         &Memory::kind, &Sampler::kind,
      &Program::kind,   &Kernel::kind,    &Event::kind,         &svm_kind,     &host_usm_kind,
      &device_usm_kind, &shared_usm_kind, &CommandBuffer::kind, &mapping_kind};
  api.kinds = kinds;
  register_entry_points();
}

}  // namespace

const void* dispatch_table() { return &dispatch; }

void* loader_function(std::string_view name) {
  if (name == "clIcdGetPlatformIDsKHR") {
    return reinterpret_cast<void*>(
        &answer_loader<get_platform_ids, cl_uint, cl_platform_id*, cl_uint*>);
  }
  if (name != "clGetPlatformInfo") return nullptr;
  return reinterpret_cast<void*>(
      &answer_loader<introduce_platform, cl_platform_id, cl_platform_info, size_t, void*, size_t*>);
}

}  // namespace gpumock::opencl

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(
    const char* func_name) {
  return func_name ? gpumock::opencl::loader_function(func_name) : nullptr;
}
