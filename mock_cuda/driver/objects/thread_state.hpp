// What the driver keeps for each of the application's threads.
#pragma once

#include <functional>
#include <vector>

#include "core/sim/command.hpp"
#include "cuda_hip/thread_state.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

class Context;

struct ThreadState {
  std::vector<Ref<Context>> contexts;  // the last is current; any may have been destroyed
  cuda_hip::PerThreadStreams per_thread_streams;
};

ThreadState& this_thread();

bool is_in_callback();
// A command that runs the application's function, during which few calls are permitted.
core::Command callback_command(std::function<void()> function);

// For the harness: the usable contexts on this thread's stack, and a test's clean slate.
std::vector<const void*> context_stack_handles();
void save_thread_state();
void restore_thread_state();

}  // namespace gpumock::cuda
