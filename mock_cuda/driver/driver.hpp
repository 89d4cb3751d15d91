// The state of the driver as a whole, and what is checked before an entry point's body runs.
#pragma once

#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

enum class Gate {
  ready,            // after cuInit, and not inside a host function
  initialised,      // the real driver lets these through inside a host function
  not_in_callback,  // before cuInit these fail on their handle
  own,              // the body checks what applies, in its own order
};

Result<> pass(Gate gate);

}  // namespace gpumock::cuda
