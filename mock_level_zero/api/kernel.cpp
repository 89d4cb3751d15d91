#include "mock_level_zero/api/kernel.hpp"

#include <cstring>

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {
namespace {

using device_code::ParameterKind;

void bind_pointer(core::Argument& argument, const device_code::Parameter& parameter) {
  const void* address = nullptr;
  std::memcpy(&address, argument.bytes.data(), std::min(sizeof address, argument.bytes.size()));
  argument.is_memory = true;
  argument.may_write = parameter.kind == ParameterKind::global_pointer && !parameter.is_const;
  if (Memory* memory = find_memory(address)) {
    argument.memory = memory->place_of(address);
    argument.memory_size = memory->size() - argument.memory.offset;
  }
}

}  // namespace

Result<> set_group_size(Kernel& kernel, const device_code::Extents& size) {
  const size_t items = device_code::volume_of(size);
  REQUIRE(items > 0 && items <= profile().max_group_size,
          ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
          "the group is {}x{}x{}, but must have from 1 to {} items", size[0], size[1], size[2],
          profile().max_group_size);
  const device_code::Extents& required = kernel.signature.required_group_size;
  REQUIRE(!kernel.signature.requires_group_size() || size == required,
          ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
          "the group is {}x{}x{}, but {} requires {}x{}x{}", size[0], size[1], size[2],
          kernel.describe(), required[0], required[1], required[2]);
  kernel.group_size = size;
  return {};
}

Result<> kernel_set_argument_value(Kernel& kernel, uint32_t index, size_t size, const void* value) {
  REQUIRE(index < kernel.arguments.size(), ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
          "argIndex is {}, but {} takes {} arguments", index, kernel.describe(),
          kernel.arguments.size());
  const device_code::Parameter& parameter = kernel.signature.parameters[index];
  const Role argument_role = Role::kernel_argument(kernel.signature.name.c_str(), index);
  if (parameter.kind == ParameterKind::local_pointer) {
    kernel.arguments[index] = core::Argument{.local_size = size};
    return {};
  }
  const bool is_pointer = parameter.points_to_device_memory();
  if (!is_pointer && parameter.kind != ParameterKind::value) {
    return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "images, samplers and pipes");
  }
  REQUIRE(size == parameter.size || (is_pointer && !value),
          ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, "argSize is {}, but {} has {} bytes", size,
          argument_role.text(), parameter.size);
  // A null value stands for zeros.
  core::Argument argument{.bytes = std::vector<std::byte>(parameter.size)};
  if (value) {
    std::ranges::copy(TRY(given_array(static_cast<const std::byte*>(value), size, argument_role)),
                      argument.bytes.begin());
  }
  if (is_pointer) bind_pointer(argument, parameter);
  kernel.arguments[index] = std::move(argument);
  return {};
}

Result<> kernel_create(Module& module, const ze_kernel_desc_t* desc_pointer,
                       ze_kernel_handle_t* output) {
  const auto& desc = TRY(given(desc_pointer, "desc"));
  const std::string name =
      TRY(core::host_string(desc.pKernelName, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "pKernelName"));
  auto& kernel = TRY(given(output, "phKernel"));
  TRY(require_at_most("desc->flags", desc.flags, 0x3));
  REQUIRE(module.unresolved.empty(), ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED,
          "{} imports \"{}\", and has not been linked", module.describe(),
          *module.unresolved.begin());
  const auto* found = device_code::find_by_name(module.code->kernels, name);
  REQUIRE(found, ZE_RESULT_ERROR_INVALID_KERNEL_NAME, "{} has no kernel \"{}\"", module.describe(),
          name);
  kernel = handle_of(create<Kernel>(module, *found));
  return {};
}

Result<> kernel_destroy(ze_kernel_handle_t handle) { return destroy<Kernel>(handle); }

Result<> kernel_set_group_size(Kernel& kernel, uint32_t x, uint32_t y, uint32_t z) {
  return set_group_size(kernel, {x, y, z});
}

Result<> kernel_set_global_offset(Kernel& kernel, uint32_t x, uint32_t y, uint32_t z) {
  kernel.global_offset = {x, y, z};
  return {};
}

Result<> kernel_suggest_group_size(Kernel& kernel, uint32_t global_x, uint32_t global_y,
                                   uint32_t global_z, uint32_t* x, uint32_t* y, uint32_t* z) {
  const device_code::KernelSignature& signature = kernel.signature;
  const device_code::Extents global{global_x, global_y, global_z};
  const size_t most = profile().max_group_size;
  const auto group = device_code::choose_group_size(signature, global, {most, most, most}, most);
  uint32_t* const outputs[] = {x, y, z};
  for (size_t i = 0; i < 3; ++i) {
    REQUIRE(global[i] > 0, ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION,
            "dimension {} of the global size is 0", i);
    TRY(give(outputs[i], group[i]));
  }
  return {};
}

Result<> kernel_suggest_max_cooperative_group_count(Kernel& kernel, uint32_t* output) {
  return give(output, kernel.max_cooperative_groups());
}

Result<> kernel_set_indirect_access(Kernel& kernel, ze_kernel_indirect_access_flags_t flags) {
  TRY(require_at_most("flags", flags, 0x7));
  kernel.indirect_access = flags;
  return {};
}

Result<> kernel_get_indirect_access(Kernel& kernel, ze_kernel_indirect_access_flags_t* output) {
  return give(output, kernel.indirect_access);
}

// A hint, which changes no result.
Result<> kernel_set_cache_config(Kernel& /*kernel*/, ze_cache_config_flags_t flags) {
  return require_at_most("flags", flags, 0x3);
}

Result<> kernel_get_source_attributes(Kernel& kernel, uint32_t* size, char** output) {
  const device_code::KernelSignature& signature = kernel.signature;
  std::string text;
  const auto add = [&](const char* attribute, const device_code::Extents& sizes) {
    if (sizes[0] == 0) return;
    text += fmt::format("{}{}({},{},{})", text.empty() ? "" : " ", attribute, sizes[0], sizes[1],
                        sizes[2]);
  };
  add("reqd_work_group_size", signature.required_group_size);
  add("work_group_size_hint", signature.group_size_hint);
  return give_text(size, output ? TRY(given(output, "pString")) : nullptr, text);
}

Result<> kernel_get_properties(Kernel& kernel, ze_kernel_properties_t* output) {
  auto& properties = TRY(given(output, "pKernelProperties"));
  const device_code::KernelSignature& signature = kernel.signature;
  const uint32_t sub_group_size = kernel.sub_group_size();
  fill_in(properties,
          {.numKernelArgs = static_cast<uint32_t>(signature.parameters.size()),
           .requiredGroupSizeX = static_cast<uint32_t>(signature.required_group_size[0]),
           .requiredGroupSizeY = static_cast<uint32_t>(signature.required_group_size[1]),
           .requiredGroupSizeZ = static_cast<uint32_t>(signature.required_group_size[2]),
           .requiredSubgroupSize = static_cast<uint32_t>(signature.required_sub_group_size),
           .maxSubgroupSize = sub_group_size,
           .maxNumSubgroups = profile().max_group_size / sub_group_size,
           .localMemSize = static_cast<uint32_t>(kernel.local_memory_size())});
  TRY(answer_extension(properties.pNext, ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES,
                       sub_group_size));
  return answer_extension(properties.pNext, ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES,
                          profile().max_group_size);
}

Result<> kernel_get_name(Kernel& kernel, size_t* size, char* output) {
  return give_text(size, output, kernel.signature.name);
}

}  // namespace gpumock::level_zero
