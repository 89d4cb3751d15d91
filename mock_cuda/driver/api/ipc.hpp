#pragma once

#include "cuda_hip/ipc.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

inline constexpr cuda_hip::Ipc ipc{"cuda"};

// The one type of handle that Linux has without a fabric.
Result<> require_file_type(const CUmemAllocationHandleType& type);

}  // namespace gpumock::cuda
