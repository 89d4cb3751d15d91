// What the fake runtime needs of the driver beyond its public functions. All need the machine's
// lock. They are weak, so that the runtime still loads beside NVIDIA's driver.
#pragma once

#include <cuda.h>

#include <optional>
#include <vector>

#include "core/ledger/lookup.hpp"

#define FOR_RUNTIME [[gnu::weak, gnu::visibility("default")]]

namespace gpumock::cuda::for_runtime {

enum class InnerCall { none, legacy, per_thread };  // what a null stream means to it

// This thread's next call of a modelled function takes no lock, and meets no log, fault or hook.
FOR_RUNTIME void mark_next_call(InnerCall kind);

// Whether the exit handler that the first cuInit registered has run.
FOR_RUNTIME bool has_shut_down();

// The top of this thread's stack, destroyed or not.
struct CurrentContext {
  const core::Object* object;
  CUdevice device;
  unsigned flags;
  bool is_primary;
};
FOR_RUNTIME std::optional<CurrentContext> peek_context();

// Revives it if need be. The runtime has one reference to it, which is no leak.
FOR_RUNTIME core::Result<CUcontext> hold_primary_context(CUdevice ordinal);

// For the harness: this thread's stack, but for the context that the runtime leaves at its bottom.
std::vector<const void*> contexts_of_application();

// Null unless the function is a library's.
FOR_RUNTIME CUkernel kernel_behind(CUfunction handle);

}  // namespace gpumock::cuda::for_runtime
