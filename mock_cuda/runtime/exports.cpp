// Builds the entry points and the exported symbols from entry_points.def.
#include "core/calls/boundary.hpp"
#include "core/calls/forwarding.hpp"
#include "core/calls/not_modelled.hpp"
#include "mock_cuda/runtime/entry_points.hpp"
#include "mock_cuda/runtime/errors.hpp"
#include "mock_cuda/runtime/gates.hpp"
#include "mock_cuda/runtime/registry.hpp"

// Its own header is not among NVIDIA's packaged ones.
extern "C" CUresult cuProfilerStart();

namespace gpumock::cudart {
namespace {

int device_before_test = 0;

// The profile's section, the kinds of objects and the context stack are the driver's.
constinit core::Api runtime_api{
    .names = {"cuda"},
    .out_of_memory = cudaErrorMemoryAllocation,
    .check_profile = [](const core::Setting& /*section*/) {},
    .begin_test =
        [] {
          this_thread().last_error = cudaSuccess;
          device_before_test = this_thread().device_without_context;
        },
    .end_test = [] { this_thread().device_without_context = device_before_test; },
    .device_lost = cudaErrorECCUncorrectable,
    .fault_code = fault_code};

template <Gate gate, typename R>
struct Convention {
  using Outcome = OutcomeOf<R>;

  // The functions that return no code need nothing, and cannot fail.
  template <typename Function, typename... Arguments>
  static Outcome invoke(Function body, Arguments... arguments) {
    return body(arguments...);
  }
  template <typename... Arguments>
  static R answer(Outcome& outcome, core::Code /*code*/, Arguments... /*arguments*/) {
    return outcome.take();
  }
  template <typename... Arguments>
  static core::Code code_of(R /*result*/, Arguments... /*arguments*/) {
    return cudaSuccess;
  }
};

template <Gate gate>
struct Convention<gate, cudaError_t> {
  using Outcome = Result<>;

  template <typename Function, typename... Arguments>
  static Outcome invoke(Function body, Arguments... arguments) {
    const bool is_late = is_after_shutdown(gate);
    if (is_late && !is_release()) return reject_after_shutdown();
    Outcome outcome = pass(gate);
    if constexpr (std::is_invocable_r_v<Outcome, Function, Arguments...>) {
      if (outcome.ok()) outcome = body(arguments...);
    } else {
      if (outcome.ok()) outcome = driver(body, arguments...);
    }
    return is_late ? reject_after_shutdown() : outcome;
  }
  template <typename... Arguments>
  static cudaError_t answer(Outcome& /*outcome*/, core::Code code, Arguments... /*arguments*/) {
    if (gate != Gate::last_error) note_result(code);
    return static_cast<cudaError_t>(code);
  }
  // A hook's answer sets the last error, as the runtime's own would.
  template <typename... Arguments>
  static core::Code code_of(cudaError_t result, Arguments... /*arguments*/) {
    if (gate != Gate::last_error) note_result(result);
    return result;
  }
};

template <typename Function, typename... Arguments>
auto call_through(bool per_thread, Function function, Arguments... arguments) {
  const bool outer = std::exchange(this_thread().uses_own_stream, per_thread);
  const auto result = function(arguments...);
  this_thread().uses_own_stream = outer;
  return result;
}

// One body serves all that are not modelled, since their boundaries would be slow to compile.
cudaError_t refuse(core::EntryPoint& entry) {
  core::Call call(entry, nullptr);
  note_result(core::refuse_call(call, cudaErrorNotSupported));
  return static_cast<cudaError_t>(call.code());
}

// Of the launch stubs, only this one does work, which findings must be able to name.
constinit core::EntryPoint init_module_entry{&runtime_api, "__cudaInitModule",
                                             core::Coverage::modelled};
using InitModule = core::Boundary<init_module_entry, &place_managed_variables,
                                  Convention<Gate::context, cudaError_t>, cudaError_t(void**)>;

}  // namespace

#define EXPORT(id, label, per_thread, arity, f, function)                            \
  decltype(result_of(f)) id(EACH_##arity(PARAMETER, f)) asm(label);                  \
  decltype(result_of(f)) id(EACH_##arity(PARAMETER, f)) {                            \
    return call_through(per_thread, function WITH_COMMA(EACH_##arity(ARGUMENT, f))); \
  }
// In C's calling conventions, a function may ignore arguments that it was never told of.
#define REFUSE(id, label, per_thread, entry) \
  cudaError_t id() asm(label);               \
  cudaError_t id() { return refuse(entry); }

#define MODELLED(name, per_thread, arity, gate, body)                                        \
  constinit core::EntryPoint entry_##name{&runtime_api, #name, core::Coverage::modelled};    \
  using boundary_##name =                                                                    \
      core::Boundary<entry_##name, &body, Convention<Gate::gate, decltype(result_of(name))>, \
                     decltype(name)>;                                                        \
  WITH_TWIN_##per_thread(EXPORT, name, arity, name, boundary_##name::enter)
#define FORWARDED MODELLED
#define NOT_MODELLED(name, per_thread)                                                        \
  constinit core::EntryPoint entry_##name{&runtime_api, #name, core::Coverage::not_modelled}; \
  WITH_TWIN_##per_thread(REFUSE, name, entry_##name)
#define LAUNCH_STUB(...)
#include "mock_cuda/runtime/entry_points.def"
#undef MODELLED
#undef NOT_MODELLED

namespace {

[[gnu::constructor]] void register_cuda_runtime() {
#define MODELLED(name, ...) &entry_##name,
#define NOT_MODELLED MODELLED
  static constexpr core::EntryPoint* entries[] = {
#include "mock_cuda/runtime/entry_points.def"
  };
#undef MODELLED
#undef NOT_MODELLED
#define MODELLED(name, ...) \
  entry_##name.original = reinterpret_cast<core::AnyFunction>(&boundary_##name::original);
#define NOT_MODELLED(...)
#include "mock_cuda/runtime/entry_points.def"
#undef MODELLED
#undef FORWARDED
#undef NOT_MODELLED
#undef LAUNCH_STUB
  runtime_api.entry_points = entries;
  runtime_api.names.codes = result_codes();
  core::register_api(runtime_api);
}

}  // namespace
}  // namespace gpumock::cudart

char __cudaInitModule(void** binary) {
  return gpumock::cudart::InitModule::original(binary) == cudaSuccess ? 1 : 0;
}
