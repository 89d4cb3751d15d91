// The state of the driver as a whole, and what is checked before an entry point's body runs.
#pragma once

#include "mock_cuda/driver/abi/for_runtime.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

Result<> pass(Gate gate);
bool has_shut_down();
// Fails in a fork of a process that had called cuInit. Every gate but `own` includes it.
Result<> refuse_forked_child(CUresult code = CUDA_ERROR_NOT_INITIALIZED);

// For the harness: this thread's stack, but for the context that the runtime leaves at its bottom.
std::vector<const void*> contexts_of_application();

}  // namespace gpumock::cuda
