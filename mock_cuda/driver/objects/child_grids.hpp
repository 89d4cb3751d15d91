// Dynamic parallelism: the grids that a kernel launches are a part of its command.
#pragma once

#include "core/sim/kernel_runner.hpp"
#include "engine/cuda_grid.hpp"
#include "mock_cuda/driver/objects/function.hpp"

namespace gpumock::cuda {

// Runs the function, and then its descendants. The launch must keep the function.
std::shared_ptr<core::KernelRunner> parent_runner(Function& function, engine::CudaGrid grid);

}  // namespace gpumock::cuda
