// Builds the entry points and the exported symbols from entry_points.def.
#include "core/calls/exports.hpp"

#include "core/calls/boundary.hpp"
#include "mock_cuda/nvml/abi/entry_points.hpp"
#include "mock_cuda/nvml/api/errors.hpp"

namespace gpumock::nvml {
namespace {

// The profile's section is the CUDA driver's.
constinit core::Api api{.names = {"cuda"},
                        .out_of_memory = NVML_ERROR_MEMORY,
                        .check_profile = [](const core::Setting& /*section*/) {},
                        .device_lost = NVML_ERROR_GPU_IS_LOST};

constexpr core::FaultCodes fault_codes{.no_device = NVML_ERROR_DRIVER_NOT_LOADED};

template <core::EntryPoint& entry>
nvmlReturn_t refusal() {
  return static_cast<nvmlReturn_t>(core::refuse_call(entry, NVML_ERROR_NOT_SUPPORTED));
}

#define TABLE "mock_cuda/nvml/abi/entry_points.def"
#define BOUNDARY(entry, name, body, symbol, arity, form)                                \
  core::Boundary<entry, &Shaped<form, decltype(symbol)>::call<&body>,                   \
                 core::PlainConvention<nvmlReturn_t, core::ResultOf<decltype(symbol)>>, \
                 decltype(symbol)>
#include "core/calls/generate_entry_points.def"

constexpr core::SymbolName symbol_names[] = {
#define MODELLED(name, body, purpose, risk, symbol, ...) {#symbol, &name##_entry},
#define ALIAS(symbol, name, arity) {#symbol, &name##_entry},
#include TABLE
};

[[gnu::constructor]] void register_nvml() {
  api.symbols = symbol_names;
  api.names.codes = return_codes();
  register_entry_points();
}

}  // namespace

#define MODELLED(name, body, purpose, risk, symbol, arity, form) \
  EXPORT(symbol##_export, #symbol, false, 0, arity, name##_boundary::enter)
#define ALIAS(symbol, name, arity) \
  EXPORT(symbol##_export, #symbol, false, 0, arity, name##_boundary::enter)
#define NOT_MODELLED(symbol) \
  EXPORT(symbol##_export, #symbol, false, 0, 0, refusal<symbol##_refused>)
#include TABLE

}  // namespace gpumock::nvml
