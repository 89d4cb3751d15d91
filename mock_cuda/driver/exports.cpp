// Builds the entry points, the exported symbols and their table from entry_points.def.
#include "core/calls/boundary.hpp"
#include "core/calls/forwarding.hpp"
#include "core/calls/not_modelled.hpp"
#include "mock_cuda/driver/driver.hpp"
#include "mock_cuda/driver/entry_points.hpp"
#include "mock_cuda/driver/errors.hpp"
#include "mock_cuda/driver/faults.hpp"
#include "mock_cuda/driver/for_runtime.hpp"
#include "mock_cuda/driver/kinds.hpp"
#include "mock_cuda/driver/older_versions.hpp"
#include "mock_cuda/driver/profile.hpp"
#include "mock_cuda/driver/symbols.hpp"
#include "mock_cuda/driver/thread_state.hpp"

namespace gpumock::cuda {
namespace {

constinit core::Api cuda_api{.names = {"cuda"},
                             .out_of_memory = CUDA_ERROR_OUT_OF_MEMORY,

                             .check_profile = check_profile,
                             .context_stack = for_runtime::contexts_of_application,
                             .begin_test = save_thread_state,
                             .end_test = restore_thread_state,
                             .device_lost = device_lost,
                             .fault_code = fault_code};

template <Gate gate>
struct Convention {
  using Outcome = Result<>;

  template <typename Function, typename... Arguments>
  static Outcome invoke(Function body, Arguments... arguments) {
    TRY(pass(gate));
    return body(arguments...);
  }
  template <typename... Arguments>
  static CUresult answer(Outcome& /*outcome*/, core::Code code, Arguments... /*arguments*/) {
    return static_cast<CUresult>(code);
  }
  template <typename... Arguments>
  static core::Code code_of(CUresult result, Arguments... /*arguments*/) {
    return result;
  }
};

using for_runtime::InnerCall;

[[gnu::tls_model("initial-exec")]] thread_local CalledSymbol current_symbol;
[[gnu::tls_model("initial-exec")]] thread_local InnerCall next_call = InnerCall::none;

template <core::EntryPoint& entry, auto body, Gate gate, typename Signature>
struct Entrance;

template <core::EntryPoint& entry, auto body, Gate gate, typename... Arguments>
struct Entrance<entry, body, gate, CUresult (*const)(Arguments...)>
    : core::Boundary<entry, body, Convention<gate>, CUresult(Arguments...)> {
  static CUresult enter(Arguments... arguments) {
    if (next_call == InnerCall::none) return Entrance::Boundary::enter(arguments...);
    current_symbol.per_thread = std::exchange(next_call, InnerCall::none) == InnerCall::per_thread;
    return static_cast<CUresult>(Convention<gate>::invoke(body, arguments...).failure().code);
  }
};

template <typename Function, typename... Arguments>
CUresult call_through(CalledSymbol symbol, Function function, Arguments... arguments) {
  const CalledSymbol outer = std::exchange(current_symbol, symbol);
  const CUresult result = function(arguments...);
  current_symbol = outer;
  return result;
}

CUresult refuse(core::EntryPoint& entry) {
  core::Call call(entry, nullptr);
  return static_cast<CUresult>(core::refuse_call(call, CUDA_ERROR_NOT_SUPPORTED));
}

}  // namespace

const CalledSymbol& called_symbol() { return current_symbol; }

void for_runtime::mark_next_call(InnerCall kind) { next_call = kind; }

// The symbol is named by a label, because the header's macros rename the plain names.
#define EXPORT(id, label, since, per_thread, arity, f)                                 \
  [[gnu::visibility("default")]] CUresult id(EACH_##arity(PARAMETER, f)) asm(label);   \
  CUresult id(EACH_##arity(PARAMETER, f)) {                                            \
    return call_through({since, per_thread}, f WITH_COMMA(EACH_##arity(ARGUMENT, f))); \
  }
#define EXPORT_none(id, label, since, arity, f) EXPORT(id, label, since, false, arity, f)
#define EXPORT_ptsz(id, label, since, arity, f) \
  EXPORT_none(id, label, since, arity, f) EXPORT(id##_twin, label "_ptsz", since, true, arity, f)
#define EXPORT_ptds(id, label, since, arity, f) \
  EXPORT_none(id, label, since, arity, f) EXPORT(id##_twin, label "_ptds", since, true, arity, f)

#define MODELLED(name, symbol, since, per_thread, arity, body, gate)                              \
  constinit core::EntryPoint symbol##_entry{&cuda_api, #name, core::Coverage::modelled, #symbol}; \
  using symbol##_boundary = Entrance<symbol##_entry, &body, Gate::gate, decltype(newest::body)>;  \
  constexpr decltype(newest::body) newest::body = &symbol##_boundary::enter;                      \
  EXPORT_##per_thread(symbol##_export, #symbol, since, arity, newest::body)
#define OLDER(symbol, since, per_thread, arity, function) \
  EXPORT_##per_thread(symbol##_export, #symbol, since, arity, function)
// In C's calling conventions, a function may ignore arguments that it was never told of.
#define NOT_MODELLED(symbol, since, per_thread)                                                \
  constinit core::EntryPoint symbol##_entry{&cuda_api, #symbol, core::Coverage::not_modelled}; \
  EXPORT_##per_thread(symbol##_export, #symbol, 0, 0, refusal<symbol##_entry>)

// One body serves them all, since hundreds of boundaries would be slow to compile.
template <core::EntryPoint& entry>
CUresult refusal() {
  return refuse(entry);
}

#include "mock_cuda/driver/entry_points.def"
#undef MODELLED
#undef OLDER
#undef NOT_MODELLED

std::span<const Symbol> exported_symbols() {
#define TWIN_none(id) nullptr
#define TWIN_ptsz(id) reinterpret_cast<void*>(&id##_twin)
#define TWIN_ptds TWIN_ptsz
#define ROW(id, label, since, per_thread) \
  {label, since, reinterpret_cast<void*>(&id), TWIN_##per_thread(id)},
#define MODELLED(name, symbol, since, per_thread, ...) \
  ROW(symbol##_export, #symbol, since, per_thread)
#define OLDER(symbol, since, per_thread, ...) ROW(symbol##_export, #symbol, since, per_thread)
#define NOT_MODELLED(symbol, since, per_thread) ROW(symbol##_export, #symbol, since, per_thread)
  static const Symbol symbols[] = {
#include "mock_cuda/driver/entry_points.def"
  };
#undef MODELLED
#undef OLDER
#undef NOT_MODELLED
  return symbols;
}

namespace {

[[gnu::constructor]] void register_cuda_driver() {
#define MODELLED(name, symbol, ...) &symbol##_entry,
#define OLDER(...)
#define NOT_MODELLED(symbol, ...) &symbol##_entry,
  static constexpr core::EntryPoint* entries[] = {
#include "mock_cuda/driver/entry_points.def"
  };
#undef MODELLED
#undef NOT_MODELLED
#define MODELLED(name, symbol, ...) \
  symbol##_entry.original = reinterpret_cast<core::AnyFunction>(&symbol##_boundary::original);
#define NOT_MODELLED(...)
#include "mock_cuda/driver/entry_points.def"
#undef MODELLED
#undef OLDER
#undef NOT_MODELLED
  cuda_api.entry_points = entries;
  cuda_api.names.codes = result_codes();
  cuda_api.kinds = owned_kinds();
  core::register_api(cuda_api);
}

}  // namespace
}  // namespace gpumock::cuda
