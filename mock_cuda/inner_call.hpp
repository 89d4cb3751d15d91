// How the fake runtime uses the driver: by its public functions, as part of the runtime's own call.
#pragma once

namespace gpumock::cuda {

enum class InnerCall { none, legacy, per_thread };  // what a null stream means to it

// This thread's next call of a modelled function takes no lock, and meets no log, fault or hook.
extern "C" [[gnu::visibility("default")]] void gpumock_cuda_mark_next_call(InnerCall kind);

}  // namespace gpumock::cuda
