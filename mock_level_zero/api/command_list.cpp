#include "mock_level_zero/api/command_list.hpp"

#include "core/order/in_use.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/context.hpp"
#include "mock_level_zero/api/launch.hpp"
#include "mock_level_zero/objects/capture.hpp"

namespace gpumock::level_zero {

Result<Event&> lookup_event_to_signal(const CommandList& list, ze_event_handle_t handle) {
  Event& event = TRY(lookup<Event>(handle, "hSignalEvent"));
  check_same_context(event, event.context(), list, list.context());
  if (!event.is_counter_based()) return event;
  REQUIRE_VALID(list.runs_in_order(), "{} is counter-based, but {} is not in order",
                event.describe(), list.describe());
  const uint32_t needed = list.is_immediate() ? ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE
                                              : ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE;
  REQUIRE_VALID((event.traits().counter_flags & needed) != 0,
                "{} was created without the flag {}, which {} needs", event.describe(),
                list.is_immediate() ? "IMMEDIATE" : "NON_IMMEDIATE", list.describe());
  return event;
}

Result<std::vector<Ref<Event>>> lookup_events_to_await(const CommandList& list, uint32_t count,
                                                       ze_event_handle_t* handles) {
  std::vector<Ref<Event>> events;
  for (ze_event_handle_t handle : TRY(counted_array(handles, count, "phWaitEvents"))) {
    Event& event = TRY(lookup<Event>(handle, {"phWaitEvents", events.size()}));
    check_same_context(event, event.context(), list, list.context());
    events.emplace_back(&event);
  }
  return events;
}

Result<EventUse> admit(CommandList& list, EventHandles handles) {
  EventUse use{.waits = TRY(lookup_events_to_await(list, handles.wait_count, handles.waits))};
  if (handles.signal) use.signal = &TRY(lookup_event_to_signal(list, handles.signal));
  TRY(Capture::admit(list, use));
  return use;
}

Result<> append(CommandList& list, core::Work&& work, EventHandles handles,
                core::Ordering ordering) {
  EventUse use = TRY(admit(list, handles));
  list.add(std::move(work), std::move(use), ordering);
  return list.end_append();
}

Result<> append_several(CommandList& list, EventHandles handles,
                        const std::function<void()>& add_all) {
  EventUse use = TRY(admit(list, handles));
  if (!use.waits.empty()) {
    list.add(core::make_work(core::WorkType::wait_event), {.waits = std::move(use.waits)},
             {.before_later = true});
  }
  add_all();
  if (use.signal) {
    list.add(core::make_work(core::WorkType::record_event), {.signal = use.signal}, full_barrier);
  }
  return list.end_append();
}

Result<CommandList&> lookup_open_list(ze_command_list_handle_t handle) {
  CommandList& list = TRY(lookup<CommandList>(handle));
  TRY(require_undestroyed(list.context(), "the list's context"));
  REQUIRE_VALID(!list.is_closed(), "{} is closed; reset it first", list.describe());
  return list;
}

Result<CommandList&> lookup_immediate_list(ze_command_list_handle_t handle) {
  CommandList& list = TRY(lookup<CommandList>(handle));
  REQUIRE_VALID(list.is_immediate(), "{} is not an immediate list", list.describe());
  return list;
}

Result<std::vector<CommandList*>> lookup_lists_to_execute(const Engine& engine, uint32_t count,
                                                          ze_command_list_handle_t* handles) {
  REQUIRE(handles, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "phCommandLists is null");
  std::vector<CommandList*> lists;
  for (ze_command_list_handle_t handle : TRY(given_array(handles, count, "phCommandLists"))) {
    CommandList& list = TRY(lookup<CommandList>(handle, {"phCommandLists", lists.size()}));
    REQUIRE(!list.is_immediate(), ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
            "{} is an immediate list, which cannot be executed", list.describe());
    REQUIRE_VALID(list.is_closed(), "{} is still open; close it first", list.describe());
    REQUIRE(list.desc().ordinal == engine.desc().ordinal, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
            "{} is for queue group {}, but {} is of group {}", list.describe(), list.desc().ordinal,
            engine.describe(), engine.desc().ordinal);
    check_same_context(list, list.context(), engine, engine.context());
    check_same_device(list, list.device(), engine, engine.device());
    if (list.has_uncommitted_updates()) {
      report_mistake(Rule::invalid_call,
                     fmt::format("{} has been updated; close it again first", list.describe()),
                     {&list});
      TRY(list_close(list));
    }
    lists.push_back(&list);
  }
  return lists;
}

Result<ze_command_queue_desc_t> check_queue_desc(const ze_command_queue_desc_t* desc_pointer) {
  const auto& desc = TRY(given(desc_pointer, "desc"));
  TRY(require_at_most("desc->flags", desc.flags, 0x7));
  TRY(require_at_most("desc->mode", desc.mode, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS));
  TRY(require_at_most("desc->priority", desc.priority, ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH));
  const auto& groups = profile().queue_groups;
  REQUIRE_VALID(desc.ordinal < groups.size(), "the ordinal is {}, but the last queue group is {}",
                desc.ordinal, groups.size() - 1);
  REQUIRE_VALID(desc.index < groups[desc.ordinal].queues,
                "desc->index is {}, but the group's last queue is {}", desc.index,
                groups[desc.ordinal].queues - 1);
  return desc;
}

Result<> require_no_extension(const void* next) {
  if (!next) return {};
  return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "extensions of this command");
}

Result<> require_null_next(const void* next) {
  REQUIRE_VALID(!next, "pNext is {}, but must be null", next);
  return {};
}

Result<> list_create(Context& context, ze_device_handle_t device_handle,
                     const ze_command_list_desc_t* desc_pointer, ze_command_list_handle_t* output) {
  Device& device = TRY(lookup_device_of(context, device_handle));
  const auto& desc = TRY(given(desc_pointer, "desc"));
  auto& list = TRY(given(output, "phCommandList"));
  TRY(require_at_most("desc->flags", desc.flags, 0x3f));
  const ze_command_queue_desc_t group{.ordinal = desc.commandQueueGroupOrdinal};
  TRY(check_queue_desc(&group));
  const bool is_mutable =
      TRY(find_extension(desc.pNext, ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC)) != nullptr;
  CommandList& made = create<CommandList>(context, device, group, desc.flags);
  made.is_mutable = is_mutable;
  list = handle_of(made);
  return {};
}

Result<> list_create_immediate(Context& context, ze_device_handle_t device_handle,
                               const ze_command_queue_desc_t* desc_pointer,
                               ze_command_list_handle_t* output) {
  Device& device = TRY(lookup_device_of(context, device_handle));
  auto& list = TRY(given(output, "phCommandList"));
  const ze_command_queue_desc_t desc = TRY(check_queue_desc(desc_pointer));
  list = handle_of(create<CommandList>(context, device, desc, std::nullopt));
  return {};
}

// As Intel's driver answers.
Result<> list_create_clone(CommandList& /*list*/, ze_command_list_handle_t* output) {
  TRY(given(output, "phClonedCommandList"));
  return Failure{ZE_RESULT_ERROR_UNSUPPORTED_FEATURE};
}

Result<> list_destroy(ze_command_list_handle_t handle) { return destroy<CommandList>(handle); }

Result<> list_close(CommandList& list) {
  TRY(commit_updates(list));
  list.close();
  return {};
}

Result<> list_reset(CommandList& list) {
  core::report_if_in_use(list, "reset");
  list.reset();
  return {};
}

Result<> list_host_synchronize(ze_command_list_handle_t handle, uint64_t timeout) {
  CommandList& list = TRY(lookup_immediate_list(handle));
  if (list.capture) return list.capture->refuse_wait_for(list);
  return list.synchronize(timeout);
}

Result<> list_immediate_append_lists(ze_command_list_handle_t handle, uint32_t count,
                                     ze_command_list_handle_t* list_handles,
                                     ze_event_handle_t signal, uint32_t wait_count,
                                     ze_event_handle_t* waits) {
  TRY(lookup_open_list(handle));
  CommandList& immediate = TRY(lookup_immediate_list(handle));
  const auto lists = TRY(lookup_lists_to_execute(immediate, count, list_handles));
  return append_several(immediate, {signal, wait_count, waits}, [&] {
    for (CommandList* list : lists) {
      if (immediate.capture) {
        immediate.add_recording(list->recording(), {list});
      } else {
        list->execute_on(immediate, {});
      }
    }
  });
}

Result<> list_immediate_append_lists_with_parameters(
    ze_command_list_handle_t handle, uint32_t count, ze_command_list_handle_t* lists,
    const void* next, ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t* waits) {
  TRY(require_no_extension(next));
  return list_immediate_append_lists(handle, count, lists, signal, wait_count, waits);
}

Result<> list_get_device_handle(CommandList& list, ze_device_handle_t* output) {
  return give(output, handle_of(list.device()));
}

Result<> list_get_context_handle(CommandList& list, ze_context_handle_t* output) {
  return give(output, handle_of(list.context()));
}

Result<> list_get_ordinal(CommandList& list, uint32_t* output) {
  return give(output, list.desc().ordinal);
}

Result<> list_get_flags(CommandList& list, ze_command_list_flags_t* output) {
  return give(output, list.flags());
}

Result<> list_is_immediate(CommandList& list, ze_bool_t* output) {
  return give(output, list.is_immediate());
}

Result<> list_immediate_get_index(ze_command_list_handle_t handle, uint32_t* output) {
  return give(output, TRY(lookup_immediate_list(handle)).desc().index);
}

Result<> list_immediate_get_flags(ze_command_list_handle_t handle,
                                  ze_command_queue_flags_t* output) {
  return give(output, TRY(lookup_immediate_list(handle)).desc().flags);
}

Result<> list_immediate_get_mode(ze_command_list_handle_t handle, ze_command_queue_mode_t* output) {
  return give(output, TRY(lookup_immediate_list(handle)).desc().mode);
}

Result<> list_immediate_get_priority(ze_command_list_handle_t handle,
                                     ze_command_queue_priority_t* output) {
  return give(output, TRY(lookup_immediate_list(handle)).desc().priority);
}

}  // namespace gpumock::level_zero
