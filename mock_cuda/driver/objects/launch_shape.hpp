// Whether a kernel can run on a grid. The host and a parent kernel are told in different ways.
#pragma once

#include <optional>

#include "cuda_hip/kernel_arguments.hpp"
#include "mock_cuda/driver/objects/function.hpp"

namespace gpumock::cuda {

struct LaunchShape {
  const Function& function;
  cuda_hip::Dimensions grid;
  cuda_hip::Dimensions block;
  cuda_hip::Dimensions cluster;  // zeros if it has none
  std::size_t shared_bytes = 0;
  bool is_cooperative = false;
};

struct ShapeProblem {
  CUresult code;
  std::string message;
};

std::optional<ShapeProblem> find_problem(const LaunchShape& launch);

}  // namespace gpumock::cuda
