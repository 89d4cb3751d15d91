// Builds the entry points and their table from entry_points.def.
#include "mock_hip/abi/boundaries.hpp"

#include "core/calls/boundary.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/api/errors.hpp"
#include "mock_hip/objects/device.hpp"
#include "mock_hip/objects/kinds.hpp"
#include "mock_hip/objects/thread_state.hpp"
#include "mock_hip/objects/visible_devices.hpp"
#include "mock_hip/profile.hpp"

namespace gpumock::hip {
namespace {

enum class Gate {
  none,
  last_error,  // none, and the call reads the last error, so does not set it
  compiler,    // none, and the call is hiprtc's, which has codes of its own
  device,      // there is one
};

void begin_test() {
  save_thread_state();
  forget_errors();
}

constinit core::Api api{.names = {"hip"},
                        .out_of_memory = hipErrorOutOfMemory,
                        .check_profile = check_profile,
                        .begin_test = begin_test,
                        .end_test = restore_thread_state,
                        .device_lost = device_lost};

constinit core::ApiNames rtc_names{"hip"};

constexpr core::FaultCodes fault_codes{.resources = hipErrorOutOfMemory,
                                       .execution = hipErrorLaunchFailure};

// HIP's manual forbids it, but its runtime makes the call, and may then hang.
[[gnu::cold]] void report_call_from_host_function() {
  core::reject_as_error(Rule::invalid_call, hipSuccess, "a host function may not make this call");
}

template <Gate gate, typename R>
struct Convention
    : core::PlainConvention<CodeFor<R>, R,
                            gate == Gate::last_error || gate == Gate::compiler ? &core::ignore_code
                                                                               : &note_result> {
  template <typename Function, typename... Arguments>
  static core::OutcomeOf<CodeFor<R>, R> invoke(Function body, Arguments... arguments) {
    if (gate == Gate::device && !has_devices()) return Failure{hipErrorNoDevice};
    if (gate == Gate::device && is_in_host_function) report_call_from_host_function();
    return body(arguments...);
  }
};

hipError_t refuse(core::EntryPoint& entry) {
  const core::Code code = core::refuse_call(entry, hipErrorNotSupported);
  note_result(code);
  return static_cast<hipError_t>(code);
}

#define TABLE "mock_hip/abi/entry_points.def"
#define BOUNDARY(entry, name, body, node, arity, gate, signature) \
  core::Boundary<entry, &body, Convention<Gate::gate, core::ResultOf<signature>>, signature>
#include "core/calls/generate_entry_points.def"

constexpr core::SymbolName symbol_names[] = {
#define ALIAS(symbol, name, ...) {#symbol, &name##_entry},
#include TABLE
};

[[gnu::constructor]] void register_hip_runtime() {
  api.symbols = symbol_names;
  api.names.codes = result_codes();
  api.kinds = owned_kinds();
  rtc_names.codes = rtc_result_codes();
  for (core::EntryPoint* entry : entry_points) {
    if (std::string_view(entry->name).starts_with("hiprtc")) entry->names = &rtc_names;
  }
  register_entry_points();
}

}  // namespace

#define MODELLED(name, ...) \
  constinit decltype(boundaries::name) boundaries::name = &name##_boundary::enter;
#define NOT_MODELLED(name, ...) \
  hipError_t boundaries::name() { return refuse(name##_refused); }
#include TABLE

}  // namespace gpumock::hip
