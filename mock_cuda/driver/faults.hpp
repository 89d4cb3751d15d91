// How each call fails when a sweep or a lost device makes it.
#pragma once

#include "core/calls/entry_point.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

inline constexpr CUresult device_lost = CUDA_ERROR_ECC_UNCORRECTABLE;

// 0 for the calls that only free, ask or set something.
core::Code fault_code(const core::EntryPoint& entry);

}  // namespace gpumock::cuda
