#pragma once

#include <optional>

#include "core/sim/command.hpp"
#include "mock_level_zero/objects/module.hpp"

namespace gpumock::level_zero {

struct BoundArgument {
  // A pointer keeps the allocation that it pointed into when it was set.
  core::Argument value;
  Ref<core::Object> object;  // an image or a sampler
};

// What the application sets on a kernel, and each launch copies.
struct LaunchSettings {
  std::vector<std::optional<BoundArgument>> arguments;
  device_code::Extents group_size{1, 1, 1};
  device_code::Extents global_offset{};
};

class Kernel : public core::Object {
 public:
  KNOWN_BY(ze_kernel_handle_t, "destroyed", "hKernel");

  Kernel(Module& its_module, const device_code::KernelSignature& its_signature);

  uint32_t sub_group_size() const;
  LaunchSettings initial_settings() const;
  size_t local_memory_size(const LaunchSettings& with) const;
  uint32_t max_cooperative_groups(const LaunchSettings& with) const;

  Module& module;
  const device_code::KernelSignature& signature;
  const std::string source_name;  // of a mangled kernel
  LaunchSettings settings;
  ze_kernel_indirect_access_flags_t indirect_access = 0;
};

}  // namespace gpumock::level_zero
