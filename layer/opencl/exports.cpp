// The loader's interface for layers, and the wrappers that the table of entry points gives.
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>

#include "core/calls/boundary.hpp"
#include "core/support/immortal.hpp"
#include "layer/opencl/call.hpp"
#include "mock_opencl/abi/codes.hpp"

namespace gpumock::layer::opencl {
namespace {

constinit core::Api api{.names = {"opencl"}, .out_of_memory = CL_OUT_OF_HOST_MEMORY};
constexpr core::FaultCodes fault_codes{.resources = CL_OUT_OF_HOST_MEMORY};

// The function of a driver's that a call goes to.
struct Route {
  const core::EntryPoint* entry = nullptr;
  void* function = nullptr;
  const void* driver = nullptr;  // null unless it was fetched from a platform
};

// That of this thread's innermost call, if it came through an extension function's address.
[[gnu::tls_model("initial-exec")]] constinit thread_local Route fetched_route;

// For an extension function, it is the first that was fetched.
template <core::EntryPoint& entry>
constinit Route usual_route;

// What a call returns is the driver's own, also when it fails.
struct Answer : Result<> {
  Answer(Failure failure) : Result<>(failure) {}
  Answer(Result<> outcome, void* given) : Result<>(outcome), pointer(given) {}

  void* pointer = nullptr;
};

template <typename Signature>
struct Convention;

template <typename R, typename... Arguments>
struct Convention<R(Arguments...)> {
  using Outcome = Answer;
  using Last = std::tuple_element_t<sizeof...(Arguments), std::tuple<void, Arguments...>>;
  static constexpr bool has_errcode = std::is_pointer_v<R> && std::is_same_v<Last, cl_int*>;

  template <typename Function>
  static Answer invoke(Function body, Arguments... arguments) {
    return body(arguments...);
  }

  static R answer(Answer& given, Code code, [[maybe_unused]] Arguments... arguments) {
    if constexpr (has_errcode) {
      if (cl_int* errcode = last(arguments...)) *errcode = static_cast<cl_int>(code);
    }
    if constexpr (std::is_pointer_v<R>) {
      return static_cast<R>(given.pointer);
    } else {
      return static_cast<R>(code);
    }
  }

  template <typename Returned>
  static Code code_of(Returned result, Arguments... /*arguments*/) {
    if constexpr (std::is_pointer_v<Returned>) {
      return result ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    } else {
      return result;
    }
  }

  static auto& last(Arguments&... arguments) {
    return std::get<sizeof...(Arguments) - 1>(std::tie(arguments...));
  }

  template <core::EntryPoint& entry>
  static Answer body(Arguments... arguments) {
    static const core::AnyFunction observer = find_observer(entry.name);
    const Route route = fetched_route.entry == &entry ? fetched_route : usual_route<entry>;
    const auto function = reinterpret_cast<R (*)(Arguments...)>(route.function);
    if (!function) return Failure{CL_INVALID_OPERATION};
    void* result = nullptr;
    cl_int errcode = CL_SUCCESS;
    if constexpr (has_errcode) last(arguments...) = &errcode;
    const auto forward = [&] {
      if constexpr (std::is_pointer_v<R>) {
        result = function(arguments...);
      } else if constexpr (std::is_void_v<R>) {
        function(arguments...);
      } else {
        errcode = function(arguments...);
      }
      return errcode;
    };
    const Relay relay(forward);
    Call call(relay, type_of<R>, result,
              entry.purpose == core::Purpose::releases && sizeof...(Arguments) == 1);
    Result<> outcome;
    static_cast<void>(((outcome = call.take(arguments)).ok() && ...));
    if (outcome.ok()) outcome = call.require_driver(route.driver);
    if (outcome.ok()) outcome = observe(observer, call, arguments...);
    return {outcome, outcome.ok() || errcode != CL_SUCCESS ? result : nullptr};
  }
};

template <core::EntryPoint& entry, typename Signature>
using Boundary = core::Boundary<entry, &Convention<Signature>::template body<entry>,
                                Convention<Signature>, Signature>;

#define TABLE "mock_opencl/abi/entry_points.def"
#define BOUNDARY(entry, name, body, form, reach, ...) BOUNDARY_##reach(entry, name)
#define BOUNDARY_slot(entry, name) Boundary<entry, decltype(name)>
#define BOUNDARY_extension BOUNDARY_slot
// Their signatures differ by revision, so the application gets the driver's own.
#define BOUNDARY_command(entry, name) Boundary<entry, cl_int()>
#include "core/calls/generate_entry_points.def"

// Drivers beyond these give their own addresses of an extension function.
constexpr std::size_t max_wrapped_drivers = 4;

struct Extension {
  Route* usual;
  std::array<Route, max_wrapped_drivers>* routes;
  std::array<void*, max_wrapped_drivers> wrappers;
};
struct Extensions : std::map<std::string_view, std::pair<const core::EntryPoint*, Extension>> {};

template <core::EntryPoint& entry, typename Wrapped, typename Function = decltype(Wrapped::enter)>
struct PerDriver;

template <core::EntryPoint& entry, typename Wrapped, typename R, typename... Arguments>
struct PerDriver<entry, Wrapped, R(Arguments...)> {
  static inline std::array<Route, max_wrapped_drivers> routes;

  template <std::size_t index>
  static R enter(Arguments... arguments) {
    fetched_route = routes[index];
    return Wrapped::enter(arguments...);
  }

  template <std::size_t... index>
  static void offer(std::index_sequence<index...> /*all*/) {
    core::immortal<Extensions>()[entry.name] = {
        &entry, {&usual_route<entry>, &routes, {reinterpret_cast<void*>(&enter<index>)...}}};
  }
};

void wrap_extension_function(std::string_view name, void*& function, const void* its_driver) {
  if (!function) return;
  const auto found = core::immortal<Extensions>().find(name);
  if (found != core::immortal<Extensions>().end()) {
    const auto& [entry, extension] = found->second;
    for (std::size_t index = 0; index < max_wrapped_drivers; ++index) {
      Route& route = (*extension.routes)[index];
      if (!route.function) route = {entry, function, its_driver};
      if (route.function != function || route.driver != its_driver) continue;
      if (!extension.usual->function) *extension.usual = {entry, function};
      function = extension.wrappers[index];
      return;
    }
  }
  const bool only_asks_or_records = name.starts_with("clGet") || name.starts_with("clIcd") ||
                                    name.starts_with("clCommand") || name.starts_with("clSet");
  if (!only_asks_or_records) ++unseen_creators;
}

Result<> get_extension_function(Call& call, const char* name) {
  TRY(call.forward());
  if (name) wrap_extension_function(name, call.result, call.home().driver);
  return {};
}

Result<> get_platforms_function(Call& call, cl_platform_id /*platform*/, const char* name) {
  return get_extension_function(call, name);
}

cl_icd_dispatch dispatch;

template <core::EntryPoint& entry, typename Wrapped, typename Slot>
void wrap_slot(Slot& slot) {
  usual_route<entry> = {&entry, reinterpret_cast<void*>(slot)};
  if (slot) slot = reinterpret_cast<Slot>(&Wrapped::enter);
}

// What a fake lacks is checked by its types like the rest. Direct3D's slots have none here.
template <core::EntryPoint& entry, typename Slot>
void wrap_unmodelled_slot(Slot& slot) {
  using Signature = std::remove_pointer_t<Slot>;
  if constexpr (std::is_function_v<Signature>) {
    entry.original = reinterpret_cast<core::AnyFunction>(&Boundary<entry, Signature>::original);
    wrap_slot<entry, Boundary<entry, Signature>>(slot);
  }
}

[[gnu::constructor]] void register_layer() {
  OBSERVE(clGetExtensionFunctionAddress, get_extension_function);
  OBSERVE(clGetExtensionFunctionAddressForPlatform, get_platforms_function);
#define OFFER_slot(name)
#define OFFER_command(name)
#define OFFER_extension(name) \
  PerDriver<name##_entry, name##_boundary>::offer(std::make_index_sequence<max_wrapped_drivers>{});
#define MODELLED(name, body, purpose, risk, form, reach, ...) OFFER_##reach(name)
#include "mock_opencl/abi/entry_points.def"
  static constexpr const Kind* kinds[] = {
      &device_type,  &context_type,    &queue_type,      &buffer_type,        &sampler_type,
      &program_type, &kernel_type,     &event_type,      &svm_kind,           &host_usm_kind,
      &mapping_kind, &device_usm_kind, &shared_usm_kind, &command_buffer_type};
  api.kinds = kinds;
  api.device_lost = CL_OUT_OF_RESOURCES;
  api.names.codes = gpumock::opencl::result_codes();
  register_entry_points();
}

void wrap_slots() {
#define WRAP_slot(name) wrap_slot<name##_entry, name##_boundary>(dispatch.name);
#define WRAP_command(name)
#define WRAP_extension(name)
#define MODELLED(name, body, purpose, risk, form, reach, ...) WRAP_##reach(name)
#define NOT_MODELLED(name, ...) wrap_unmodelled_slot<name##_refused>(dispatch.name);
#include "mock_opencl/abi/entry_points.def"
}

}  // namespace
}  // namespace gpumock::layer::opencl

#pragma GCC visibility push(default)

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
    return CL_INVALID_VALUE;
  if (param_value) std::memcpy(param_value, &version, sizeof version);
  if (param_value_size_ret) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  using namespace gpumock::layer::opencl;
  // A second loader in the process goes unchecked, since there is only one table.
  if (driver.clGetPlatformIDs) return CL_INVALID_OPERATION;
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof driver / sizeof(void*));
  std::memcpy(&driver, target_dispatch, *num_entries_ret * sizeof(void*));
  dispatch = driver;
  wrap_slots();
  *layer_dispatch_ret = &dispatch;
  return CL_SUCCESS;
}

#pragma GCC visibility pop
