// The runtime starts the driver, and makes a context current, when a call first needs them.
#pragma once

#include "mock_cuda/runtime/cudart.hpp"

namespace gpumock::cudart {

// Each includes the one before it.
enum class Gate {
  none,
  tried,       // the driver has been initialised, if it can be
  started,     // the driver has been initialised
  last_error,  // the call reads the last error, and so does not set it
  driver,      // the driver has not shut down
  context,     // a usable context is current
};

// All but the check for shutdown.
Result<> pass(Gate gate);

bool is_after_shutdown(Gate gate);
Failure reject_after_shutdown();

// These need the gate `started`.
Result<> refuse_host_functions();
int device_count();
int current_device();

}  // namespace gpumock::cudart
