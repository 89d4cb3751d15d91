// What the runtime keeps for each thread. Its current device is that of the driver's context.
#pragma once

#include <driver_types.h>

namespace gpumock::cudart {

struct ThreadState {
  cudaError_t last_error = cudaSuccess;
  int device_without_context = 0;
};

inline ThreadState& this_thread() {
  thread_local ThreadState state;
  return state;
}

}  // namespace gpumock::cudart
