// What joins a launch to the engine.
#pragma once

#include "core/sim/command.hpp"
#include "cuda_hip/kernel_arguments.hpp"
#include "engine/cuda_grid.hpp"
#include "mock_cuda/driver/objects/function.hpp"

namespace gpumock::cuda {

// Zeros if it has none.
cuda_hip::Dimensions required_cluster_of(const Function& function);

// Gives the launch the function's code and variables. `cluster` is zeros if it has none. A child
// shares the runtime of the kernel that launched it.
void bind_code(core::Launch& launch, Function& function, const cuda_hip::Dimensions& cluster,
               bool is_cooperative, engine::DeviceRuntime* runtime = nullptr);

}  // namespace gpumock::cuda
