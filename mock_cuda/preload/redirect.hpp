// Sends the public functions of NVIDIA's CUDA runtime and cuBLAS to the fakes', in memory. The
// first calls of its other libraries go to a finding.
#pragma once

#include "mock_cuda/preload/loaded_object.hpp"

namespace gpumock::preload {

// Whether it has a runtime, static or shared, that can be redirected.
bool has_nvidias_runtime(const LoadedObject& object);

// Does nothing to any other object. None of its constructors may have run, since those register
// its kernels.
void redirect_runtime(const LoadedObject& object);

}  // namespace gpumock::preload
