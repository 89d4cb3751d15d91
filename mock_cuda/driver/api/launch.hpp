#pragma once

#include "core/streams/work.hpp"
#include "mock_cuda/driver/api/kernel_arguments.hpp"
#include "mock_cuda/driver/objects/launch_attributes.hpp"

namespace gpumock::cuda {

// The details of a kernel's work.
struct KernelDetails {
  Ref<Function> function;
  CUkernel kernel = nullptr;  // if a node was made from one
  cuda_hip::Dimensions grid{};
  cuda_hip::Dimensions block{};
  unsigned shared_bytes = 0;
  ArgumentsPointer arguments;
  LaunchAttributes attributes;
};

Result<core::Work> kernel_node_work(const CUDA_KERNEL_NODE_PARAMS_v3& parameters);
// Gives a kernel's work these attributes, which also say how its blocks run.
Result<> replace_attributes(core::Work& work, const LaunchAttributes& attributes);

}  // namespace gpumock::cuda
