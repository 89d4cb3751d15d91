#pragma once

#include "cuda_hip/ipc.hpp"

namespace gpumock::hip {

inline constexpr cuda_hip::Ipc ipc{"hip"};

}  // namespace gpumock::hip
