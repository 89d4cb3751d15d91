// Kernel launches.
#include <cstring>

#include "core/sim/execution.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/command_list.hpp"
#include "mock_level_zero/api/kernel.hpp"
#include "mock_level_zero/api/launch.hpp"
#include "mock_level_zero/api/memory.hpp"

namespace gpumock::level_zero {
namespace {

// Returns whether there is any work-item.
bool set_group_count(core::Geometry& geometry, const ze_group_count_t& groups) {
  const size_t counts[] = {groups.groupCountX, groups.groupCountY, groups.groupCountZ};
  geometry.dimensions = 1;
  for (unsigned i = 0; i < 3; ++i) {
    geometry.global_size[i] = core::saturating_multiply(counts[i], geometry.local_size[i]);
    if (geometry.global_size[i] != 1) geometry.dimensions = i + 1;
  }
  return std::ranges::count(counts, 0) == 0;
}

bool check_argument(const BoundArgument& argument, const Role& role, const CommandList& list) {
  if (argument.object && argument.object->references() == 0) {
    core::report_stale_use(*argument.object, role.text() + " is", core::Severity::error);
    return false;
  }
  core::Object* owner = argument.value.memory.owner.get();
  if (owner && !owner->is_live()) {
    core::report_stale_use(*owner, role.text() + " points into", core::Severity::error);
    return false;
  }
  if (argument.value.image) {
    check_same_context(*argument.object, static_cast<Image&>(*argument.object).context(), list,
                       list.context());
  } else if (owner) {
    check_reachable(*owner, list, list.context());
  }
  return true;
}

// Drivers check none of this, so the call succeeds. Returns whether the kernel can run.
bool bind_arguments(core::Launch& launch, Objects& uses, const Kernel& kernel,
                    const LaunchSettings& settings, const CommandList& list) {
  bool can_run = true;
  for (size_t index = 0; index < settings.arguments.size(); ++index) {
    const Role role = Role::kernel_argument(launch.readable_name().c_str(), index);
    const std::optional<BoundArgument>& argument = settings.arguments[index];
    if (!argument) {
      report_mistake(Rule::invalid_call, fmt::format("{} was never set", role.text()), {&kernel});
    }
    if (!argument || !check_argument(*argument, role, list)) {
      can_run = false;
      continue;
    }
    launch.arguments.push_back(argument->value);
    if (argument->object && argument->object.get() != argument->value.memory.owner.get()) {
      uses.push_back(argument->object);
    }
  }
  return can_run;
}

Result<core::Command> make_launch(CommandList& list, Kernel& kernel, const LaunchSettings& settings,
                                  const ze_group_count_t& groups) {
  check_same_context(kernel, kernel.module.context, list, list.context());
  check_same_device(kernel, kernel.module.device, list, list.device());
  core::Launch launch{
      .kernel = kernel.signature.name,
      .geometry = {.local_size = settings.group_size, .global_offset = settings.global_offset},
      .source_name = kernel.source_name,
      .context = &list.context()};
  const bool has_items = set_group_count(launch.geometry, groups);
  core::Command command{.also_uses = {&kernel.module}};
  // A capture copies the kernel, and so needs only its code.
  if (!list.capture) command.also_uses.emplace_back(&kernel);
  // zeMemFreeExt looks for this.
  if (kernel.indirect_access != 0) command.also_uses.emplace_back(&list.context());
  TRY(kernel.module.loaded->bind(launch, kernel.sub_group_size()));
  if (bind_arguments(launch, command.also_uses, kernel, settings, list) && has_items) {
    command.action = std::move(launch);
  }
  return command;
}

// Its arguments may be given by an update, so they are checked when the list is closed.
Result<> add_mutable_launch(CommandList& list, Kernel& kernel, const ze_group_count_t& groups,
                            bool is_cooperative, EventUse use) {
  MutableCommand& command = list.mutable_commands.back();
  REQUIRE_VALID(command.candidates.empty() ||
                    std::ranges::count(command.candidates, &kernel, &Ref<Kernel>::get) != 0,
                "{} is not among the kernels that the command's id was made for",
                kernel.describe());
  command.kernel = &kernel;
  command.settings = kernel.settings;
  command.groups = groups;
  command.is_cooperative = is_cooperative;
  command.is_updated = true;
  list.add_mutable(core::make_work(core::WorkType::kernel), std::move(use));
  return {};
}

Result<> launch_kernel(CommandList& list, Kernel& kernel, const ze_group_count_t& groups,
                       bool is_cooperative, EventHandles events) {
  TRY(check_launch(list, kernel, kernel.settings));
  if (is_cooperative) {
    TRY(check_cooperative_launch(kernel, kernel.settings, groups,
                                 ZE_RESULT_ERROR_INVALID_ARGUMENT));
  }
  EventUse use = TRY(admit(list, events));
  if (list.awaits_mutable_launch())
    return add_mutable_launch(list, kernel, groups, is_cooperative, std::move(use));
  core::Command command = TRY(make_launch(list, kernel, kernel.settings, groups));
  list.add(core::make_work(core::WorkType::kernel, std::move(command)), std::move(use));
  return list.end_append();
}

Result<bool> asks_for_cooperation(const void* next) {
  if (!next) return false;
  const auto* desc = TRY(find_extension<Holding<ze_bool_t>>(
      next, ZE_STRUCTURE_TYPE_COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC));
  TRY(require_no_extension(desc == next ? desc->pNext : next));
  return desc->value != 0;
}

// An indirect launch's numbers, which the device reads when it gets that far.
template <typename T>
class Fetched {
 public:
  core::Command fetch_from(core::Place source) const {
    const core::Place own{.storage = staging_.get(), .is_private = true};
    return {.action = core::Copy{own, std::move(source), {sizeof(T)}}, .staging = staging_};
  }
  T value() const {
    T read;
    std::memcpy(&read, staging_->bytes(), sizeof read);
    return read;
  }

 private:
  std::shared_ptr<core::Storage> staging_ = core::make_staging(sizeof(T));
};

void add_indirect_launch(CommandList& list, core::Command&& launch, core::Place groups_place,
                         EventUse&& use, const std::function<bool()>& is_wanted) {
  const Fetched<ze_group_count_t> groups;
  core::Commands commands;
  commands.push_back(groups.fetch_from(std::move(groups_place)));
  commands.push_back(std::move(launch));
  use.on_submit = [=](core::Task& fetch, core::Task& last) {
    core::executor().watch(fetch, core::Progress::finished, [=, task = Ref<core::Task>(&last)] {
      if (task->is_finished()) return;
      core::Action& action = core::Execution::of(*task).command.action;
      auto* pending = std::get_if<core::Launch>(&action);
      if (pending && !(is_wanted() && set_group_count(pending->geometry, groups.value()))) {
        action = core::Marker{};
      }
    });
  };
  list.add(core::make_work(core::WorkType::kernel, std::move(commands)), std::move(use));
}

constexpr ze_group_count_t not_yet_known{1, 1, 1};

}  // namespace

Result<> check_launch(const CommandList& list, const Kernel& kernel,
                      const LaunchSettings& settings) {
  TRY(require_undestroyed(kernel.module, "the kernel's module"));
  REQUIRE(list.group().computes, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
          "{} is for a queue group that only copies", list.describe());
  REQUIRE(kernel.local_memory_size(settings) <= profile().local_memory,
          ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
          "{} needs {} bytes of local memory, but the device has {}", kernel.describe(),
          kernel.local_memory_size(settings), profile().local_memory);
  return {};
}

Result<> check_cooperative_launch(const Kernel& kernel, const LaunchSettings& settings,
                                  const ze_group_count_t& groups, ze_result_t code) {
  const uint32_t most = kernel.max_cooperative_groups(settings);
  const size_t count = core::saturating_multiply(size_t{groups.groupCountX} * groups.groupCountY,
                                                 groups.groupCountZ);
  REQUIRE(count <= most, code, "there are {} groups, but only {} can run at once", count, most);
  return {};
}

Result<> commit_updates(CommandList& list) {
  for (MutableCommand& command : list.mutable_commands) {
    if (!command.is_updated) continue;
    TRY(check_launch(list, *command.kernel, command.settings));
    core::Command launch =
        TRY(make_launch(list, *command.kernel, command.settings, command.groups));
    list.replace(command, core::make_work(core::WorkType::kernel, std::move(launch)));
  }
  return {};
}

Result<> append_launch_kernel(CommandList& list, ze_kernel_handle_t kernel,
                              const ze_group_count_t* groups, EventHandles events) {
  return append_launch_kernel_with_parameters(list, kernel, groups, nullptr, events);
}

Result<> append_launch_kernel_with_parameters(CommandList& list, ze_kernel_handle_t kernel_handle,
                                              const ze_group_count_t* groups, const void* next,
                                              EventHandles events) {
  Kernel& kernel = TRY(lookup<Kernel>(kernel_handle));
  const bool is_cooperative = TRY(asks_for_cooperation(next));
  return launch_kernel(list, kernel, TRY(given(groups, "pLaunchFuncArgs")), is_cooperative, events);
}

Result<> append_launch_cooperative_kernel(CommandList& list, ze_kernel_handle_t kernel_handle,
                                          const ze_group_count_t* groups, EventHandles events) {
  Kernel& kernel = TRY(lookup<Kernel>(kernel_handle));
  return launch_kernel(list, kernel, TRY(given(groups, "pLaunchFuncArgs")), true, events);
}

Result<> append_launch_kernel_with_arguments(CommandList& list, ze_kernel_handle_t kernel_handle,
                                             ze_group_count_t groups, ze_group_size_t size,
                                             void** arguments, const void* next,
                                             EventHandles events) {
  Kernel& kernel = TRY(lookup<Kernel>(kernel_handle));
  const bool is_cooperative = TRY(asks_for_cooperation(next));
  TRY(set_group_size(kernel, kernel.settings, {size.groupSizeX, size.groupSizeY, size.groupSizeZ}));
  const auto& parameters = kernel.signature.parameters;
  TRY(given_array(arguments, parameters.size(), "pArguments"));
  for (size_t i = 0; i < parameters.size(); ++i) {
    size_t bytes = parameters[i].kind == device_code::ParameterKind::value ? parameters[i].size
                                                                           : sizeof(void*);
    if (parameters[i].kind == device_code::ParameterKind::local_pointer) {
      bytes = TRY(given(static_cast<const size_t*>(arguments[i]), {"pArguments", i}));
    }
    TRY(kernel_set_argument_value(kernel, i, bytes, arguments[i]));
  }
  return launch_kernel(list, kernel, groups, is_cooperative, events);
}

Result<> append_launch_kernel_indirect(CommandList& list, ze_kernel_handle_t kernel_handle,
                                       const ze_group_count_t* groups, EventHandles events) {
  Kernel& kernel = TRY(lookup<Kernel>(kernel_handle));
  core::Place place = TRY(
      resolve_allocated(groups, sizeof *groups, "pLaunchArgumentsBuffer", list, list.context()));
  TRY(check_launch(list, kernel, kernel.settings));
  EventUse use = TRY(admit(list, events));
  add_indirect_launch(list, TRY(make_launch(list, kernel, kernel.settings, not_yet_known)),
                      std::move(place), std::move(use), [] { return true; });
  return list.end_append();
}

Result<> append_launch_kernels_indirect(CommandList& list, uint32_t most,
                                        ze_kernel_handle_t* handles, const uint32_t* count,
                                        const ze_group_count_t* groups, EventHandles events) {
  REQUIRE(handles, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "phKernels is null");
  const core::Place count_place =
      TRY(resolve_allocated(count, sizeof *count, "pCountBuffer", list, list.context()));
  const core::Place groups_place = TRY(resolve_allocated(
      groups, most * sizeof *groups, "pLaunchArgumentsBuffer", list, list.context()));
  core::Commands launches;
  for (ze_kernel_handle_t handle : TRY(given_array(handles, most, "phKernels"))) {
    Kernel& kernel = TRY(lookup<Kernel>(handle, {"phKernels", launches.size()}));
    TRY(check_launch(list, kernel, kernel.settings));
    launches.push_back(TRY(make_launch(list, kernel, kernel.settings, not_yet_known)));
  }
  return append_several(list, events, [&] {
    const Fetched<uint32_t> wanted;
    list.add(core::make_work(core::WorkType::copy, wanted.fetch_from(count_place)), {},
             {.before_later = true});
    for (size_t i = 0; i < launches.size(); ++i) {
      add_indirect_launch(list, std::move(launches[i]), groups_place.advanced(i * sizeof *groups),
                          {}, [wanted, i] { return i < wanted.value(); });
    }
  });
}

}  // namespace gpumock::level_zero
