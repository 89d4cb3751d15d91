// Updates of a mutable list's launches. They take effect when the list is closed again.
#include "core/order/in_use.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/kernel.hpp"
#include "mock_level_zero/api/launch.hpp"

namespace gpumock::level_zero {
namespace {

using device_code::Extents;

Result<> require_mutable(const CommandList& list) {
  REQUIRE(list.is_mutable, ZE_RESULT_ERROR_INVALID_ARGUMENT,
          "{} was not created with ze_mutable_command_list_exp_desc_t", list.describe());
  return {};
}

Result<> begin_update(const CommandList& list) {
  TRY(require_mutable(list));
  core::report_if_in_use(list, "updated");
  return {};
}

Result<MutableCommand&> command_to_update(CommandList& list, uint64_t id, uint32_t flag,
                                          const char* part) {
  auto& commands = list.mutable_commands;
  REQUIRE_VALID(id >= 1 && id <= commands.size() && commands[id - 1].node,
                "{} has no launch with the id {}", list.describe(), id);
  MutableCommand& command = commands[id - 1];
  REQUIRE_VALID((command.allowed & flag) != 0, "the flags of command {} of {} do not let {} change",
                id, list.describe(), part);
  TRY(require_undestroyed(command.kernel->module, "the kernel's module"));
  command.is_updated = true;
  return command;
}

template <typename T>
Result<const Mutation<T>&> mutation_at(const void* link) {
  return given(static_cast<const Mutation<T>*>(link), "pNext");
}

Extents extents_of(const ze_group_size_t& size) {
  return {size.groupSizeX, size.groupSizeY, size.groupSizeZ};
}

Result<> apply_mutation(CommandList& list, const ze_base_desc_t& link) {
  const auto type = __builtin_bit_cast(uint32_t, link.stype);
  if (type == ZE_STRUCTURE_TYPE_MUTABLE_KERNEL_ARGUMENT_EXP_DESC) {
    const auto& desc = TRY(mutation_at<MutatedArgument>(&link));
    MutableCommand& command = TRY(command_to_update(
        list, desc.commandId, ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_ARGUMENTS, "its arguments"));
    const auto& [index, size, value] = desc.value;
    REQUIRE_VALID(index < command.settings.arguments.size(),
                  "argIndex is {}, but {} takes {} arguments", index, command.kernel->describe(),
                  command.settings.arguments.size());
    return set_argument(*command.kernel, command.settings, index, size, value);
  }
  if (type == ZE_STRUCTURE_TYPE_MUTABLE_GROUP_COUNT_EXP_DESC) {
    const auto& desc = TRY(mutation_at<const ze_group_count_t*>(&link));
    MutableCommand& command = TRY(command_to_update(
        list, desc.commandId, ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_COUNT, "its group count"));
    command.groups = TRY(given(desc.value, "pGroupCount"));
  } else if (type == ZE_STRUCTURE_TYPE_MUTABLE_GROUP_SIZE_EXP_DESC) {
    const auto& desc = TRY(mutation_at<ze_group_size_t>(&link));
    MutableCommand& command = TRY(command_to_update(
        list, desc.commandId, ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_SIZE, "its group size"));
    return set_group_size(*command.kernel, command.settings, extents_of(desc.value));
  } else if (type == ZE_STRUCTURE_TYPE_MUTABLE_GLOBAL_OFFSET_EXP_DESC) {
    const auto& desc = TRY(mutation_at<ze_group_size_t>(&link));
    MutableCommand& command = TRY(command_to_update(
        list, desc.commandId, ZE_MUTABLE_COMMAND_EXP_FLAG_GLOBAL_OFFSET, "its global offset"));
    command.settings.global_offset = extents_of(desc.value);
  }
  return {};
}

}  // namespace

Result<> list_is_mutable(CommandList& list, ze_bool_t* output) {
  return give(output, list.is_mutable);
}

Result<> list_get_next_command_id(ze_command_list_handle_t handle, const OneValue* desc,
                                  uint64_t* output) {
  return list_get_next_command_id_with_kernels(handle, desc, 0, nullptr, output);
}

Result<> list_get_next_command_id_with_kernels(ze_command_list_handle_t handle,
                                               const OneValue* desc, uint32_t count,
                                               ze_kernel_handle_t* kernels, uint64_t* output) {
  CommandList& list = TRY(lookup_open_list(handle));
  TRY(require_mutable(list));
  const uint32_t flags = TRY(given(desc, "desc")).value;
  uint64_t& id = TRY(given(output, "pCommandId"));
  TRY(require_at_most("desc->flags", flags, 0xff));
  MutableCommand command{
      .allowed =
          flags != 0 ? flags : all_mutations & ~ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION};
  if ((flags & ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION) != 0) {
    REQUIRE_VALID(count > 0, "the command's kernel may change, but no kernels are given");
    for (ze_kernel_handle_t kernel : TRY(given_array(kernels, count, "phKernels"))) {
      command.candidates.emplace_back(
          &TRY(lookup<Kernel>(kernel, {"phKernels", command.candidates.size()})));
    }
  }
  list.mutable_commands.push_back(std::move(command));
  id = list.mutable_commands.size();
  return {};
}

Result<> list_update_commands(CommandList& list, const OneValue* desc) {
  const void* next = TRY(given(desc, "desc")).pNext;
  TRY(begin_update(list));
  // The chain may be of any length, and must not be a ring.
  std::set<const void*> seen;
  while (next) {
    REQUIRE_VALID(seen.insert(next).second, "the pNext chain has no end");
    const auto& link = TRY(given(static_cast<const ze_base_desc_t*>(next), "pNext"));
    TRY(apply_mutation(list, link));
    next = link.pNext;
  }
  for (const MutableCommand& command : list.mutable_commands) {
    if (!command.is_updated || !command.is_cooperative) continue;
    TRY(check_cooperative_launch(*command.kernel, command.settings, command.groups,
                                 ZE_RESULT_ERROR_UNSUPPORTED_SIZE));
  }
  return {};
}

Result<> list_update_signal_event(CommandList& list, uint64_t id, ze_event_handle_t handle) {
  TRY(begin_update(list));
  MutableCommand& command =
      TRY(command_to_update(list, id, ZE_MUTABLE_COMMAND_EXP_FLAG_SIGNAL_EVENT, "its signal"));
  REQUIRE_VALID(command.signal, "command {} was appended without a signal, so it cannot get one",
                id);
  command.signal = &TRY(lookup_event_to_signal(list, handle));
  return {};
}

// Those that are not given stay, and a null one is no longer waited for.
Result<> list_update_wait_events(CommandList& list, uint64_t id, uint32_t count,
                                 ze_event_handle_t* handles) {
  TRY(begin_update(list));
  MutableCommand& command =
      TRY(command_to_update(list, id, ZE_MUTABLE_COMMAND_EXP_FLAG_WAIT_EVENTS, "its waits"));
  REQUIRE_VALID(count <= command.waits.size(),
                "numWaitEvents is {}, but command {} was appended with {}", count, id,
                command.waits.size());
  TRY(counted_array(handles, count, "phWaitEvents"));
  for (size_t i = 0; i < count; ++i) {
    command.waits[i] =
        handles[i] ? TRY(lookup_events_to_await(list, 1, &handles[i])).front() : Ref<Event>{};
  }
  return {};
}

// The application must then give the new kernel's arguments and sizes.
Result<> list_update_kernels(CommandList& list, uint32_t count, uint64_t* ids,
                             ze_kernel_handle_t* handles) {
  TRY(given_array(ids, count, "pCommandId"));
  TRY(given_array(handles, count, "phKernels"));
  TRY(begin_update(list));
  for (size_t i = 0; i < count; ++i) {
    Kernel& kernel = TRY(lookup<Kernel>(handles[i], {"phKernels", i}));
    MutableCommand& command = TRY(command_to_update(
        list, ids[i], ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION, "its kernel"));
    REQUIRE_VALID(std::ranges::count(command.candidates, &kernel, &Ref<Kernel>::get) != 0,
                  "{} is not among the kernels that the command's id was made for",
                  kernel.describe());
    if (command.kernel.get() == &kernel) continue;
    command.kernel = &kernel;
    command.settings = kernel.initial_settings();
  }
  return {};
}

}  // namespace gpumock::level_zero
