// HIP was modelled on CUDA, down to the numbers of its codes. This folder has what the two fakes
// share beyond core's streams and graphs. Each links its own copy: no state in it spans APIs.
#pragma once

#include "core/support/result.hpp"

namespace gpumock::cuda_hip {

using namespace core;

}  // namespace gpumock::cuda_hip
