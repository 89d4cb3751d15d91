// What the host can know of a module: its kernels' signatures and its variables, but no code.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "cuda_hip/parameter.hpp"

namespace gpumock::cuda::images {

using core::stream_api::Parameter;

using Dimensions = std::array<unsigned, 3>;  // all 0 if the kernel gives none

struct Kernel {
  std::string name;
  std::vector<Parameter> parameters;
  std::size_t static_shared_bytes = 0;
  std::size_t local_bytes = 0;
  unsigned registers = 0;  // known only in a cubin
  Dimensions max_threads{};
  Dimensions required_threads{};
  Dimensions required_cluster{};
  bool needs_cluster = false;

  std::size_t parameter_bytes() const {
    return parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
  }
};

struct Variable {
  std::string name;
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::vector<std::byte> initial;  // the rest is zero
  bool is_managed = false;
};

struct Image {
  std::vector<Kernel> kernels;  // in the order that the driver enumerates them
  std::vector<Variable> variables;
  // A cubin's visible functions that are not kernels. cuModuleGetFunction finds these too.
  std::vector<std::string> device_functions;
  std::size_t constant_bytes = 0;
  unsigned ptx_target = 0;     // CU_FUNC_ATTRIBUTE_PTX_VERSION
  unsigned binary_target = 0;  // CU_FUNC_ATTRIBUTE_BINARY_VERSION
};

}  // namespace gpumock::cuda::images
