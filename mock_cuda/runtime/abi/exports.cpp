// Builds the entry points and the exported symbols from entry_points.def.
#include "core/calls/exports.hpp"

#include "core/calls/boundary.hpp"
#include "core/os/lock.hpp"
#include "mock_cuda/runtime/abi/entry_points.hpp"
#include "mock_cuda/runtime/abi/for_cuda_12.hpp"
#include "mock_cuda/runtime/errors.hpp"
#include "mock_cuda/runtime/gates.hpp"
#include "mock_cuda/runtime/registry.hpp"

namespace gpumock::cudart {
namespace {

int device_before_test = 0;

// The profile's section, the kinds of objects and the context stack are the driver's.
constinit core::Api api{
    .names = {"cuda"},
    .out_of_memory = cudaErrorMemoryAllocation,
    .check_profile = [](const core::Setting& /*section*/) {},
    .begin_test =
        [] {
          this_thread().last_error = cudaSuccess;
          device_before_test = this_thread().device_without_context;
        },
    .end_test = [] { this_thread().device_without_context = device_before_test; },
    .device_lost = cudaErrorECCUncorrectable};

constexpr core::FaultCodes fault_codes{.no_device = cudaErrorNoDevice,
                                       .resources = cudaErrorMemoryAllocation,
                                       .launch = cudaErrorLaunchOutOfResources,
                                       .execution = cudaErrorLaunchFailure};

// The functions that return no code cannot fail.
template <Gate gate, typename R>
struct Convention : core::PlainConvention<cudaError_t, R> {
  template <typename Function, typename... Arguments>
  static Result<R> invoke(Function body, Arguments... arguments) {
    static_cast<void>(pass(gate));
    return body(arguments...);
  }
};

template <Gate gate>
struct Convention<gate, cudaError_t>
    : core::PlainConvention<cudaError_t, cudaError_t,
                            gate == Gate::last_error ? &core::ignore_code : &note_result> {
  template <typename Function, typename... Arguments>
  static Result<> invoke(Function body, Arguments... arguments) {
    const bool is_late = is_after_shutdown(gate);
    // A late release fails too, but takes effect, so that its object is no leak.
    if (is_late && core::Call::current()->entry().purpose != core::Purpose::releases) {
      return reject_after_shutdown();
    }
    Result<> outcome = pass(gate);
    if constexpr (std::is_member_pointer_v<Function>) {
      if (outcome.ok()) outcome = driver(body, arguments...);
    } else {
      if (outcome.ok()) outcome = body(arguments...);
    }
    return is_late ? reject_after_shutdown() : outcome;
  }
};

template <core::EntryPoint& entry>
cudaError_t refusal() {
  const core::Code code = core::refuse_call(entry, cudaErrorNotSupported);
  note_result(code);
  return static_cast<cudaError_t>(code);
}

#define TABLE "mock_cuda/runtime/abi/entry_points.def"
#define BOUNDARY(entry, name, body, twin, arity, gate)                                 \
  core::Boundary<entry, &body, Convention<Gate::gate, core::ResultOf<decltype(name)>>, \
                 decltype(name)>
#include "core/calls/generate_entry_points.def"

constexpr core::SymbolName symbol_names[] = {
#define MODELLED(name, body, purpose, risk, twin, ...) \
  WITH_TWIN_##twin(NAME_OF_ENTRY, , #name, name##_entry)
#define NOT_MODELLED(name, twin) WITH_TWIN_##twin(NAME_OF_ENTRY, , #name, name##_refused)
#include TABLE
};

[[gnu::constructor]] void register_cuda_runtime() {
  api.symbols = symbol_names;
  api.names.codes = result_codes();
  register_entry_points();
}

// Of the helpers, only this one does work, which findings must be able to name.
constinit core::EntryPoint init_module_entry{{"__cudaInitModule", &api.names}, &api};
using InitModule = core::Boundary<init_module_entry, &place_managed_variables,
                                  Convention<Gate::context, cudaError_t>, cudaError_t(void**)>;

constinit core::EntryPoint many_devices_refused{
    {"cudaLaunchCooperativeKernelMultiDevice", &api.names}, &api, core::Coverage::not_modelled};

int device_attribute(CUdevice_attribute attribute, int device) {
  const core::MachineLock lock;
  return ask(&Driver::cuDeviceGetAttribute, attribute, device).take();
}

int counted_devices() {
  const core::MachineLock lock;
  return device_count();
}

constexpr RuntimeInterface runtime_interface{
    device_attribute,
    counted_devices,
    note_result,
    refusal<many_devices_refused>,
#define MODELLED(name, ...) name##_boundary::enter,
#define HELPER(name, ...) ::name,
#define NOT_MODELLED(name, ...) refusal<name##_refused>,
#include TABLE
};

}  // namespace

#define MODELLED(name, body, purpose, risk, twin, arity, gate) \
  WITH_TWIN_##twin(EXPORT, name##_export, #name, 0, arity, name##_boundary::enter)
#define NOT_MODELLED(name, twin) \
  WITH_TWIN_##twin(EXPORT, name##_export, #name, 0, 0, refusal<name##_refused>)
#include TABLE

}  // namespace gpumock::cudart

constinit const gpumock::cudart::RuntimeInterface gpumock_cuda_runtime =
    gpumock::cudart::runtime_interface;

char __cudaInitModule(void** binary) {
  return gpumock::cudart::InitModule::original(binary) == cudaSuccess ? 1 : 0;
}
