// What the runtime keeps for each of the application's threads.
#pragma once

#include <vector>

#include "cuda_hip/thread_state.hpp"
#include "mock_hip/hip.hpp"

namespace gpumock::hip {

// What stands between <<< and >>>.
struct CallConfiguration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  hipStream_t stream = nullptr;
};

struct ThreadState {
  int device = 0;
  std::vector<hipCtx_t> contexts;
  cuda_hip::PerThreadStreams default_streams;
  std::vector<CallConfiguration> configurations;
};

inline ThreadState& this_thread() { return cuda_hip::state_of_this_thread<ThreadState>(); }

[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool is_in_host_function = false;

// For a test's clean slate.
void save_thread_state();
void restore_thread_state();

}  // namespace gpumock::hip
