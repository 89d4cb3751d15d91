#include "mock_level_zero/objects/kernel.hpp"

#include "core/support/text.hpp"
#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {

Kernel::Kernel(Module& its_module, const device_code::KernelSignature& its_signature)
    : Object(kind),
      module(its_module),
      signature(its_signature),
      source_name(core::source_name_of(signature.name)),
      settings(initial_settings()) {
  add_parent(module);
  set_name(source_name.empty() ? signature.name : source_name);
}

LaunchSettings Kernel::initial_settings() const {
  LaunchSettings initial;
  initial.arguments.resize(signature.parameters.size());
  if (signature.requires_group_size()) initial.group_size = signature.required_group_size;
  return initial;
}

uint32_t Kernel::sub_group_size() const {
  const size_t required = signature.required_sub_group_size;
  return required != 0 ? static_cast<uint32_t>(required) : profile().sub_group_sizes.back();
}

size_t Kernel::local_memory_size(const LaunchSettings& with) const {
  size_t size = signature.shared_bytes;
  for (const auto& argument : with.arguments) {
    if (argument) size = core::saturating_add(size, argument->value.local_size);
  }
  return size;
}

// As many groups as the device's threads can hold at once.
uint32_t Kernel::max_cooperative_groups(const LaunchSettings& with) const {
  const Profile& figures = profile();
  const uint64_t threads = module.device.share_of(figures.slices) * figures.sub_slices_per_slice *
                           figures.units_per_sub_slice * figures.threads_per_unit;
  const size_t items = std::max<size_t>(device_code::volume_of(with.group_size), 1);
  const size_t threads_per_group = (items - 1) / sub_group_size() + 1;
  return static_cast<uint32_t>(std::clamp<uint64_t>(threads / threads_per_group, 1, UINT32_MAX));
}

}  // namespace gpumock::level_zero
