// A launch's arguments: packed as the kernel's parameters lie, and searched for pointers.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/sim/command.hpp"
#include "cuda_hip/device.hpp"
#include "device_code/signature.hpp"

namespace gpumock::cuda_hip {

struct PackedArguments {
  explicit PackedArguments(const device_code::KernelSignature& kernel);

  // From an array with a pointer to each argument.
  Result<> read_list(const device_code::KernelSignature& kernel, void** list);

  std::vector<std::byte> bytes;
  std::vector<void*> pointers;  // to each parameter
};

using ArgumentsPointer = std::shared_ptr<PackedArguments>;

// Adds the name and arguments to the launch, with the memory that they point to. If one points to
// freed memory, that is reported and the command does nothing: the real driver would take the
// launch.
Command launch_command(const Driver& driver, Launch launch,
                       const device_code::KernelSignature& kernel, const PackedArguments& packed,
                       bool for_graph);

using Dimensions = std::array<unsigned, 3>;

std::size_t volume_of(const Dimensions& sizes);
// "256 x 1 x 1"
std::string text_of(const Dimensions& sizes);
// With as many dimensions as it needs.
Geometry geometry_of(const std::array<std::size_t, 3>& global_size, const Dimensions& block);
Geometry geometry_of_grid(const Dimensions& grid, const Dimensions& block);

}  // namespace gpumock::cuda_hip
