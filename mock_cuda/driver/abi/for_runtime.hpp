// The interface through which the fake runtime uses the fake driver. All of it needs the machine's
// lock. It is part of the runtime's own call, and so meets no second log, fault or hook.
#pragma once

#include <cuda.h>

#include <optional>

#include "core/calls/convention.hpp"
#include "core/ledger/lookup.hpp"

// Their own header is not among NVIDIA's packaged ones.
extern "C" CUresult cuProfilerStart();
extern "C" CUresult cuProfilerStop();

namespace gpumock::cuda {

// What is checked before an entry point's body runs.
enum class Gate {
  ready,            // after cuInit, and not inside a host function
  initialised,      // the real driver lets these through inside a host function
  not_in_callback,  // before cuInit these fail on their handle
  own,              // the body checks what applies, in its own order
};

template <typename Body>
struct GatedBody {
  Gate gate;
  Body* body;
};

struct CurrentContext {
  const core::Object* object;
  CUdevice device;
  unsigned flags;
  bool is_primary;
};

struct DriverInterface {
  core::Result<> (*pass)(Gate gate);
  // Whether the exit handler that the first cuInit registered has run.
  bool (*has_shut_down)();
  // The top of this thread's stack, destroyed or not.
  std::optional<CurrentContext> (*peek_context)();
  // Revives it if need be. The runtime has one reference to it, which is no leak.
  core::Result<CUcontext> (*hold_primary_context)(CUdevice ordinal);
  // Null unless the function is a library's.
  CUkernel (*kernel_behind)(CUfunction handle);

#define MODELLED(name, body, purpose, risk, symbol, ...) \
  GatedBody<core::BodyOf<CUresult, decltype(::symbol)>> symbol;
#include "mock_cuda/driver/abi/entry_points.def"
};

}  // namespace gpumock::cuda

// Weak, so that the runtime still loads beside NVIDIA's driver, where its address is null.
extern "C" [[gnu::weak,
             gnu::visibility("default")]] const gpumock::cuda::DriverInterface gpumock_cuda_driver;
