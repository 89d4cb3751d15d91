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

template <typename T>
Result<T&> lookup_argument(const core::Argument& argument, const Role& role) {
  typename T::Handle handle = nullptr;
  std::memcpy(&handle, argument.bytes.data(), sizeof(void*));
  return lookup<T>(handle, role);
}

Result<> bind_image(BoundArgument& argument, const device_code::Parameter& parameter,
                    const Role& role) {
  Image& image = TRY(lookup_argument<Image>(argument.value, role));
  if (const char* lack = image.format().lack) {
    return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                             fmt::format("kernels on images with {}", lack));
  }
  REQUIRE_VALID(image.fits(parameter.shape), "{} is an {}, which {} is not", role.text(),
                parameter.type_name, image.describe());
  argument.object = &image;
  core::Argument& value = argument.value;
  value.is_memory = value.is_handle = true;
  value.memory = image.place();
  value.memory_size = image.size();
  value.may_write = parameter.access != device_code::Access::read_only;
  value.image = &image.layout();
  return {};
}

Result<> bind_sampler(BoundArgument& argument, const Role& role) {
  Sampler& sampler = TRY(lookup_argument<Sampler>(argument.value, role));
  argument.object = &sampler;
  argument.value.sampler = sampler.bits;
  return {};
}

}  // namespace

Result<> set_group_size(const Kernel& kernel, LaunchSettings& settings,
                        const device_code::Extents& size) {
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
  settings.group_size = size;
  return {};
}

Result<> set_argument(const Kernel& kernel, LaunchSettings& settings, uint32_t index, size_t size,
                      const void* value) {
  REQUIRE(index < settings.arguments.size(), ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
          "argIndex is {}, but {} takes {} arguments", index, kernel.describe(),
          settings.arguments.size());
  const device_code::Parameter& parameter = kernel.signature.parameters[index];
  const Role argument_role = Role::kernel_argument(kernel.signature.name.c_str(), index);
  if (parameter.kind == ParameterKind::local_pointer) {
    settings.arguments[index] = BoundArgument{{.local_size = size}};
    return {};
  }
  const bool is_pointer = parameter.points_to_device_memory();
  const bool is_image = parameter.kind == ParameterKind::image;
  const bool is_sampler = parameter.kind == ParameterKind::sampler;
  if (!is_pointer && !is_image && !is_sampler && parameter.kind != ParameterKind::value) {
    return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "pipes");
  }
  const size_t needed = is_image || is_sampler ? sizeof(void*) : parameter.size;
  if (size != needed && (value || !(is_pointer || is_image))) {
    const std::string message =
        fmt::format("argSize is {}, but {} has {} bytes", size, argument_role.text(), needed);
    // Intel's driver takes as much of a value as it is given and has room for.
    REQUIRE(parameter.kind == ParameterKind::value && size > 0,
            ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, "{}", message);
    report_mistake(Rule::invalid_call, message, {&kernel});
    size = std::min(size, needed);
  }
  // A null value stands for zeros.
  BoundArgument argument{{.bytes = std::vector<std::byte>(needed)}};
  if (value) {
    std::ranges::copy(TRY(given_array(static_cast<const std::byte*>(value), size, argument_role)),
                      argument.value.bytes.begin());
  }
  if (is_pointer) bind_pointer(argument.value, parameter);
  if (is_sampler) TRY(bind_sampler(argument, argument_role));
  if (is_image && value) TRY(bind_image(argument, parameter, argument_role));
  // To the engine an image is the index of an argument, and this is none.
  if (is_image && !value) std::ranges::fill(argument.value.bytes, std::byte{0xff});
  settings.arguments[index] = std::move(argument);
  return {};
}

Result<> kernel_set_argument_value(Kernel& kernel, uint32_t index, size_t size, const void* value) {
  return set_argument(kernel, kernel.settings, index, size, value);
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
  return set_group_size(kernel, kernel.settings, {x, y, z});
}

Result<> kernel_set_global_offset(Kernel& kernel, uint32_t x, uint32_t y, uint32_t z) {
  kernel.settings.global_offset = {x, y, z};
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
  return give(output, kernel.max_cooperative_groups(kernel.settings));
}

Result<> kernel_set_indirect_access(Kernel& kernel, ze_kernel_indirect_access_flags_t flags) {
  TRY(require_at_most("flags", flags, 0x7));
  kernel.indirect_access = flags;
  return {};
}

Result<> kernel_get_indirect_access(Kernel& kernel, ze_kernel_indirect_access_flags_t* output) {
  return give(output, kernel.indirect_access);
}

// These two are hints, which change no result.

Result<> kernel_set_scheduling_hint(Kernel& /*kernel*/, ze_scheduling_hint_exp_desc_t* hint) {
  return require_at_most("pHint->flags", TRY(given(hint, "pHint")).flags, 0x7);
}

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
           .localMemSize = static_cast<uint32_t>(kernel.local_memory_size(kernel.settings))});
  TRY(answer_extension(properties.pNext, ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES,
                       sub_group_size));
  return answer_extension(properties.pNext, ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES,
                          profile().max_group_size);
}

Result<> kernel_get_name(Kernel& kernel, size_t* size, char* output) {
  return give_text(size, output, kernel.signature.name);
}

Result<> kernel_get_module_handle(Kernel& kernel, ze_module_handle_t* output) {
  return give(output, handle_of(kernel.module));
}

}  // namespace gpumock::level_zero
