#include "mock_cuda/driver/api/driver.hpp"

#include <atomic>
#include <cstdlib>

#include "core/calls/exports.hpp"
#include "core/os/libraries.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/context.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"
#include "mock_cuda/driver/profile.hpp"

namespace gpumock::cuda {
namespace {

bool is_initialised = false;
std::atomic<bool> exit_handler_ran = false;

}  // namespace

bool has_shut_down() { return exit_handler_ran; }

Result<> pass(Gate gate) {
  // An older driver has no such symbol, so the program would not even have loaded.
  if (core::called_symbol.version > profile().driver_version) {
    return core::reject(
        Rule::wrong_platform, CUDA_ERROR_NOT_SUPPORTED,
        fmt::format("this version of the function came with driver {}, but the driver is {}",
                    core::called_symbol.version, profile().driver_version));
  }
  if (gate == Gate::ready || gate == Gate::initialised) {
    REQUIRE(is_initialised, CUDA_ERROR_NOT_INITIALIZED, "cuInit has not been called");
  }
  if (gate == Gate::ready || gate == Gate::not_in_callback) {
    REQUIRE(!is_in_callback(), CUDA_ERROR_NOT_PERMITTED, "a host function may not make this call");
  }
  return {};
}

Result<> init(unsigned flags) {
  REQUIRE_VALID(flags == 0, "Flags is {}, but must be 0", flags);
  // A program that was linked against the fake must not pass for one that ran on hardware.
  if (core::wants_real_drivers()) return Failure{CUDA_ERROR_NO_DEVICE};
  if (!std::exchange(is_initialised, true)) std::atexit([] { exit_handler_ran = true; });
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
