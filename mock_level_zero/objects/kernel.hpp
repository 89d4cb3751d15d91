#pragma once

#include <optional>

#include "core/sim/command.hpp"
#include "mock_level_zero/objects/module.hpp"

namespace gpumock::level_zero {

class Kernel : public core::Object {
 public:
  KNOWN_BY(ze_kernel_handle_t, "destroyed", "hKernel");

  Kernel(Module& its_module, const device_code::KernelSignature& its_signature);

  uint32_t sub_group_size() const;
  size_t local_memory_size() const;
  uint32_t max_cooperative_groups() const;

  Module& module;
  const device_code::KernelSignature& signature;
  const std::string source_name;  // of a mangled kernel
  // A pointer keeps the allocation that it pointed into when it was set.
  std::vector<std::optional<core::Argument>> arguments;
  device_code::Extents group_size{1, 1, 1};
  device_code::Extents global_offset{};
  ze_kernel_indirect_access_flags_t indirect_access = 0;
};

}  // namespace gpumock::level_zero
