#include "mock_cuda/driver/api/driver.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "core/calls/exports.hpp"
#include "core/os/libraries.hpp"
#include "core/process/trial_process.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/context.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"
#include "mock_cuda/driver/profile.hpp"

namespace gpumock::cuda {
namespace {

bool is_initialised = false;
bool is_a_parents = false;
std::atomic<bool> exit_handler_ran = false;

void note_fork_in_child() { is_a_parents |= !core::is_forking_a_trial(); }

}  // namespace

bool has_shut_down() { return exit_handler_ran; }

Result<> refuse_forked_child(CUresult code) {
  if (!is_a_parents) return {};
  return core::reject(
      Rule::use_after_fork, code,
      "this process was forked after CUDA was initialised, and so cannot use it. Fork "
      "before the first CUDA call, or start the child with exec, as Python's \"spawn\" does");
}

Result<> pass(Gate gate) {
  // An older driver has no such symbol, so the program would not even have loaded.
  if (core::called_symbol.version > profile().driver_version) {
    return core::reject(
        Rule::wrong_platform, CUDA_ERROR_NOT_SUPPORTED,
        fmt::format("this version of the function came with driver {}, but the driver is {}",
                    core::called_symbol.version, profile().driver_version));
  }
  if (gate != Gate::own) TRY(refuse_forked_child());
  if (gate == Gate::ready || gate == Gate::initialised) {
    REQUIRE(is_initialised, CUDA_ERROR_NOT_INITIALIZED,
            "cuInit has not been called, or has failed");
  }
  if ((gate == Gate::ready || gate == Gate::not_in_callback) && is_in_callback()) {
    return core::reject_as_error(Rule::invalid_call, CUDA_ERROR_NOT_PERMITTED,
                                 "a host function may not make this call");
  }
  return {};
}

Result<> init(unsigned flags) {
  REQUIRE_VALID(flags == 0, "Flags is {}, but must be 0", flags);
  // A program that was linked against the fake must not pass for one that ran on hardware.
  if (core::wants_real_drivers()) return Failure{CUDA_ERROR_NO_DEVICE};
  if (is_initialised) return refuse_forked_child();
  TRY(make_visible_devices());
  is_initialised = true;
  std::atexit([] { exit_handler_ran = true; });
  pthread_atfork(nullptr, nullptr, note_fork_in_child);
  return {};
}

Result<> driver_get_version(int* version) { return give(version, profile().driver_version); }

// With no profiler attached, the real ones only check for a context too.

Result<> profiler_start() {
  TRY(current_context());
  return {};
}

Result<> profiler_stop() { return profiler_start(); }

}  // namespace gpumock::cuda
