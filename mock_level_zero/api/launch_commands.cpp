// Kernel launches.

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/command_list.hpp"
#include "mock_level_zero/api/kernel.hpp"

namespace gpumock::level_zero {
namespace {

core::Geometry geometry_of(const Kernel& kernel, const ze_group_count_t& groups) {
  core::Geometry geometry{.local_size = kernel.group_size, .global_offset = kernel.global_offset};
  const size_t counts[] = {groups.groupCountX, groups.groupCountY, groups.groupCountZ};
  for (unsigned i = 0; i < 3; ++i) {
    geometry.global_size[i] = core::saturating_multiply(counts[i], kernel.group_size[i]);
    if (geometry.global_size[i] != 1) geometry.dimensions = i + 1;
  }
  return geometry;
}

// Drivers check none of this, so the call succeeds. Returns whether the kernel can run.
bool bind_arguments(core::Launch& launch, const Kernel& kernel, const CommandList& list) {
  bool can_run = true;
  for (size_t index = 0; index < kernel.arguments.size(); ++index) {
    const Role role = Role::kernel_argument(launch.readable_name().c_str(), index);
    const std::optional<core::Argument>& argument = kernel.arguments[index];
    if (!argument) {
      report_mistake(Rule::invalid_call, fmt::format("{} was never set", role.text()), {&kernel});
      can_run = false;
      continue;
    }
    launch.arguments.push_back(*argument);
    const auto* memory = static_cast<const Memory*>(argument->memory.owner.get());
    if (memory && !memory->is_live()) {
      core::report_stale_use(*memory, role.text() + " points into", core::Severity::error);
      can_run = false;
    } else if (memory) {
      memory->check_reachable_from(list, list.context());
    }
  }
  return can_run;
}

Result<> launch_kernel(CommandList& list, Kernel& kernel, const ze_group_count_t& groups,
                       EventHandles events) {
  TRY(require_undestroyed(kernel.module, "the kernel's module"));
  REQUIRE(list.group().computes, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
          "{} is for a queue group that only copies", list.describe());
  REQUIRE(kernel.local_memory_size() <= profile().local_memory,
          ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
          "{} needs {} bytes of local memory, but the device has {}", kernel.describe(),
          kernel.local_memory_size(), profile().local_memory);
  EventUse use = TRY(admit(list, events));
  check_same_context(kernel, kernel.module.context, list, list.context());
  check_same_device(kernel, kernel.module.device, list, list.device());
  core::Launch launch{.kernel = kernel.signature.name,
                      .geometry = geometry_of(kernel, groups),
                      .source_name = kernel.source_name,
                      .context = &list.context()};
  const bool is_empty = std::ranges::count(launch.geometry.global_size, 0) != 0;
  core::Command command{.also_uses = {&kernel.module}};
  // A capture copies the kernel, and so needs only its code.
  if (!list.capture) command.also_uses.emplace_back(&kernel);
  // zeMemFreeExt looks for this.
  if (kernel.indirect_access != 0) command.also_uses.emplace_back(&list.context());
  TRY(kernel.module.loaded->bind(launch, kernel.sub_group_size()));
  if (bind_arguments(launch, kernel, list) && !is_empty) command.action = std::move(launch);
  list.add(core::make_work(core::WorkType::kernel, std::move(command)), std::move(use));
  return list.end_append();
}

}  // namespace

Result<> append_launch_kernel(CommandList& list, ze_kernel_handle_t kernel_handle,
                              const ze_group_count_t* groups, EventHandles events) {
  Kernel& kernel = TRY(lookup<Kernel>(kernel_handle));
  return launch_kernel(list, kernel, TRY(given(groups, "pLaunchFuncArgs")), events);
}

Result<> append_launch_cooperative_kernel(ze_command_list_handle_t handle,
                                          ze_kernel_handle_t kernel_handle,
                                          const ze_group_count_t* groups, ze_event_handle_t signal,
                                          uint32_t wait_count, ze_event_handle_t* waits) {
  const uint32_t most = TRY(lookup<Kernel>(kernel_handle)).max_cooperative_groups();
  TRY(given(groups, "pLaunchFuncArgs"));
  const size_t count = core::saturating_multiply(size_t{groups->groupCountX} * groups->groupCountY,
                                                 groups->groupCountZ);
  REQUIRE_VALID(count <= most, "there are {} groups, but only {} can run at once", count, most);
  return append_launch_kernel(TRY(lookup_open_list(handle)), kernel_handle, groups,
                              {signal, wait_count, waits});
}

Result<> append_launch_kernel_with_arguments(CommandList& list, ze_kernel_handle_t kernel_handle,
                                             ze_group_count_t groups, ze_group_size_t size,
                                             void** arguments, const void* next,
                                             EventHandles events) {
  Kernel& kernel = TRY(lookup<Kernel>(kernel_handle));
  TRY(require_no_extension(next));
  TRY(set_group_size(kernel, {size.groupSizeX, size.groupSizeY, size.groupSizeZ}));
  const auto& parameters = kernel.signature.parameters;
  TRY(given_array(arguments, parameters.size(), "pArguments"));
  for (size_t i = 0; i < parameters.size(); ++i) {
    size_t bytes = parameters[i].size;
    if (parameters[i].kind == device_code::ParameterKind::local_pointer) {
      bytes = TRY(given(static_cast<const size_t*>(arguments[i]), {"pArguments", i}));
    }
    TRY(kernel_set_argument_value(kernel, i, bytes, arguments[i]));
  }
  return launch_kernel(list, kernel, groups, events);
}

}  // namespace gpumock::level_zero
