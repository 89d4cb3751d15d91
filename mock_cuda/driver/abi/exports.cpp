// Builds the entry points, the exported symbols and their table from entry_points.def.
#include "core/calls/exports.hpp"

#include "core/calls/boundary.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/abi/older_versions.hpp"
#include "mock_cuda/driver/abi/symbols.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/api/errors.hpp"
#include "mock_cuda/driver/objects/kinds.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"
#include "mock_cuda/driver/profile.hpp"

namespace gpumock::cuda {
namespace {

constinit core::Api api{.names = {"cuda"},
                        .out_of_memory = CUDA_ERROR_OUT_OF_MEMORY,
                        .check_profile = check_profile,
                        .context_stack = contexts_of_application,
                        .begin_test = save_thread_state,
                        .end_test = restore_thread_state,
                        .device_lost = device_lost};

constexpr core::FaultCodes fault_codes{.no_device = CUDA_ERROR_NO_DEVICE,
                                       .resources = CUDA_ERROR_OUT_OF_MEMORY,
                                       .launch = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                                       .execution = CUDA_ERROR_LAUNCH_FAILED};

template <Gate gate>
struct Convention : core::PlainConvention<CUresult> {
  template <typename Function, typename... Arguments>
  static Outcome invoke(Function body, Arguments... arguments) {
    TRY(pass(gate));
    return body(arguments...);
  }
};

template <core::EntryPoint& entry>
CUresult refusal() {
  return static_cast<CUresult>(core::refuse_call(entry, CUDA_ERROR_NOT_SUPPORTED));
}

#define TABLE "mock_cuda/driver/abi/entry_points.def"
#define BOUNDARY(entry, name, body, symbol, since, twin, arity, gate) \
  core::Boundary<entry, &body, Convention<Gate::gate>, decltype(symbol)>
#include "core/calls/generate_entry_points.def"

constexpr core::SymbolName symbol_names[] = {
#define MODELLED(name, body, purpose, risk, symbol, since, twin, ...) \
  WITH_TWIN_##twin(NAME_OF_ENTRY, , #symbol, name##_entry)
#define NOT_MODELLED(symbol, since, twin) \
  WITH_TWIN_##twin(NAME_OF_ENTRY, , #symbol, symbol##_refused)
#include TABLE
};

[[gnu::constructor]] void register_cuda_driver() {
  api.symbols = symbol_names;
  api.names.codes = result_codes();
  api.kinds = owned_kinds();
  register_entry_points();
}

}  // namespace

#define MODELLED(name, body, purpose, risk, symbol, since, twin, arity, gate) \
  constexpr decltype(newest::body) newest::body = &name##_boundary::enter;    \
  WITH_TWIN_##twin(EXPORT, symbol##_export, #symbol, since, arity, newest::body)
#define ALIAS(symbol, function, since, twin, arity) \
  WITH_TWIN_##twin(EXPORT, symbol##_export, #symbol, since, arity, function)
#define NOT_MODELLED(symbol, since, twin) \
  WITH_TWIN_##twin(EXPORT, symbol##_export, #symbol, 0, 0, refusal<symbol##_refused>)
#include TABLE

std::span<const Symbol> exported_symbols() {
#define ADDRESS(id, ...) reinterpret_cast<void*>(&id),
#define ROW(id, label, since, twin) {label, since, WITH_TWIN_##twin(ADDRESS, id, label, )},
#define MODELLED(name, body, purpose, risk, symbol, since, twin, ...) \
  ROW(symbol##_export, #symbol, since, twin)
#define ALIAS(symbol, function, since, twin, arity) ROW(symbol##_export, #symbol, since, twin)
#define NOT_MODELLED(symbol, since, twin) ROW(symbol##_export, #symbol, since, twin)
  static const Symbol symbols[] = {
#include TABLE
  };
  return symbols;
}

}  // namespace gpumock::cuda
