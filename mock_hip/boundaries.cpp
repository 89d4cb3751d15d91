// Builds the entry points and their table from entry_points.def.
#include "mock_hip/boundaries.hpp"

#include "core/calls/boundary.hpp"
#include "core/calls/not_modelled.hpp"
#include "core/os/libraries.hpp"
#include "mock_hip/device.hpp"
#include "mock_hip/entry_points.hpp"
#include "mock_hip/errors.hpp"
#include "mock_hip/kinds.hpp"
#include "mock_hip/profile.hpp"
#include "mock_hip/thread_state.hpp"

namespace gpumock::hip {
namespace {

// What can make a call fail, other than its arguments. Each includes the one before it.
enum class Risk {
  none,
  no_device,
  resources,  // it makes or enqueues something
  execution,  // it waits for the device, or asks how far it is
};

core::Code fault_code_of(const core::EntryPoint& entry);

constinit core::Api hip_api{.names = {"hip"},
                            .out_of_memory = hipErrorOutOfMemory,
                            .check_profile = check_profile,
                            .begin_test = save_thread_state,
                            .end_test = restore_thread_state,
                            .device_lost = device_lost,
                            .fault_code = fault_code_of};

// A program that was linked against the fake must not pass for one that ran on hardware.
bool has_devices() {
  static const bool has = !core::wants_real_drivers();
  return has;
}

template <Risk risk, typename Signature>
struct Convention;

template <Risk risk, typename R, typename... Arguments>
struct Convention<risk, R(Arguments...)> {
  using Outcome = OutcomeFor<R>;

  static Outcome invoke(Outcome (*body)(Arguments...), Arguments... arguments) {
    if (risk != Risk::none && !has_devices()) return Failure{hipErrorNoDevice};
    return body(arguments...);
  }
  static R answer(Outcome& outcome, core::Code code, Arguments... /*arguments*/) {
    if constexpr (std::is_same_v<R, hipError_t>) {
      return static_cast<hipError_t>(code);
    } else {
      return outcome.take();
    }
  }
  template <typename Answer>
  static core::Code code_of(Answer result, Arguments... /*arguments*/) {
    if constexpr (std::is_same_v<R, hipError_t>) return result;
    return hipSuccess;
  }
};

hipError_t refuse(core::EntryPoint& entry) {
  core::Call call(entry, nullptr);
  return static_cast<hipError_t>(core::refuse_call(call, hipErrorNotSupported));
}

}  // namespace

#define MODELLED(name, node, body, risk, arity, signature)                               \
  constinit core::EntryPoint name##_entry{&hip_api, #name, core::Coverage::modelled};    \
  using name##_boundary =                                                                \
      core::Boundary<name##_entry, &body, Convention<Risk::risk, signature>, signature>; \
  constinit std::add_pointer_t<signature> const boundaries::name = &name##_boundary::enter;
#define ALIAS(...)
#define NOT_MODELLED(name, ...)                                                           \
  constinit core::EntryPoint name##_entry{&hip_api, #name, core::Coverage::not_modelled}; \
  hipError_t boundaries::name() { return refuse(name##_entry); }
#include "mock_hip/entry_points.def"
#undef MODELLED
#undef NOT_MODELLED

namespace {

core::Code fault_code_of(const core::EntryPoint& entry) {
#define MODELLED(name, node, body, risk, ...) {&name##_entry, Risk::risk},
#define NOT_MODELLED(...)
  static constexpr std::pair<const core::EntryPoint*, Risk> risks[] = {
#include "mock_hip/entry_points.def"
  };
#undef MODELLED
#undef NOT_MODELLED
  for (const auto& [candidate, risk] : risks) {
    if (candidate != &entry || risk < Risk::resources) continue;
    return risk == Risk::resources ? hipErrorOutOfMemory : hipErrorLaunchFailure;
  }
  return hipSuccess;
}

[[gnu::constructor]] void register_hip_runtime() {
#define MODELLED(name, ...) &name##_entry,
#define NOT_MODELLED MODELLED
  static constexpr core::EntryPoint* entries[] = {
#include "mock_hip/entry_points.def"
  };
#undef MODELLED
#undef NOT_MODELLED
#define MODELLED(name, ...) \
  name##_entry.original = reinterpret_cast<core::AnyFunction>(&name##_boundary::original);
#define NOT_MODELLED(...)
#include "mock_hip/entry_points.def"
#undef MODELLED
#undef ALIAS
#undef NOT_MODELLED
  hip_api.entry_points = entries;
  hip_api.names.codes = result_codes();
  hip_api.kinds = owned_kinds();
  core::register_api(hip_api);
}

}  // namespace
}  // namespace gpumock::hip
