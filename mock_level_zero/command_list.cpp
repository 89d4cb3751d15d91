#include "mock_level_zero/command_list.hpp"

#include "core/order/in_use.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/capture.hpp"

namespace gpumock::level_zero {
namespace {

void note_use_of(const Ref<Event>& event, core::Command& command) {
  if (event && !event->is_counter_based()) command.also_uses.emplace_back(event);
}

}  // namespace

CommandList::CommandList(Context& context, Device& device, const ze_command_queue_desc_t& desc,
                         std::optional<ze_command_list_flags_t> regular_flags)
    : Engine(kind, context, device, desc), regular_flags_(regular_flags) {}

void CommandList::on_death() {
  if (capture) capture->remove(*this);
  reset();
  Engine::on_death();
}

ze_command_list_flags_t CommandList::flags() const {
  const bool has_order = (desc().flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER) != 0;
  return regular_flags_.value_or(has_order ? ZE_COMMAND_LIST_FLAG_IN_ORDER : 0);
}

bool CommandList::runs_in_order() const { return (flags() & ZE_COMMAND_LIST_FLAG_IN_ORDER) != 0; }

Result<EventUse> CommandList::admit(EventHandles handles) {
  EventUse use;
  for (ze_event_handle_t handle :
       TRY(counted_array(handles.waits, handles.wait_count, "phWaitEvents"))) {
    Event& event = TRY(lookup<Event>(handle, {"phWaitEvents", use.waits.size()}));
    check_same_context(event, event.context(), *this, context());
    use.waits.emplace_back(&event);
  }
  if (handles.signal) {
    use.signal = &TRY(lookup<Event>(handles.signal, "hSignalEvent"));
    check_same_context(*use.signal, use.signal->context(), *this, context());
    REQUIRE_VALID(!use.signal->is_counter_based() || runs_in_order(),
                  "{} is counter-based, but {} is not in order", use.signal->describe(),
                  describe());
  }
  TRY(Capture::admit(*this, use));
  return use;
}

void CommandList::add(core::Work&& work, EventUse&& use, core::Ordering ordering) {
  if (runs_in_order()) ordering = full_barrier;
  // Commands start in order, so a wait holds up the later ones too, though they overlap this one.
  if (!use.waits.empty() && !ordering.before_later) {
    place(core::make_work(core::WorkType::wait_event), {.waits = std::exchange(use.waits, {})},
          {.before_later = true});
  }
  place(std::move(work), std::move(use), ordering);
}

void CommandList::add_recording(const core::Graph& recording, Objects users) {
  place(core::make_work(core::WorkType::child_graph, core::Command{.also_uses = std::move(users)}),
        {}, full_barrier, &recording.clone_as(recording_kinds));
}

void CommandList::place(core::Work&& work, EventUse&& use, core::Ordering ordering,
                        core::Graph* child) {
  if (work.commands.empty()) work.commands.push_back({.origin = work.origin});
  for (const Ref<Event>& event : use.waits) note_use_of(event, work.commands.front());
  note_use_of(use.signal, work.commands.back());
  note_use_of(use.reset, work.commands.back());
  work.details = std::move(use);
  if (capture) {
    core::Node& node = capture->record(*this, std::move(work), ordering);
    if (child) node.set_child(*child);
  } else if (is_immediate()) {
    run(std::move(work), ordering);
  } else {
    record_node(own_recording(), recorded_, std::move(work), ordering);
  }
}

Result<> CommandList::end_append() { return capture ? Result<>{} : finish_if_synchronous(); }

Result<> CommandList::append(core::Work&& work, EventHandles handles, core::Ordering ordering) {
  EventUse use = TRY(admit(handles));
  add(std::move(work), std::move(use), ordering);
  return end_append();
}

Result<> CommandList::append_several(EventHandles handles, const std::function<void()>& add_all) {
  EventUse use = TRY(admit(handles));
  if (!use.waits.empty()) {
    add(core::make_work(core::WorkType::wait_event), {.waits = std::move(use.waits)},
        {.before_later = true});
  }
  add_all();
  if (use.signal) {
    add(core::make_work(core::WorkType::record_event), {.signal = use.signal}, full_barrier);
  }
  return end_append();
}

core::Graph& CommandList::own_recording() {
  if (!recording_) {
    recording_ = &core::Graph::create(recording_kinds);
    recording_->make_driver_owned();
  }
  return *recording_;
}

void CommandList::close() {
  if (!is_immediate() && !plan_) plan_.emplace(own_recording());
}

void CommandList::reset() {
  plan_.reset();
  recorded_ = {};
  if (recording_) std::exchange(recording_, nullptr)->destroy();
}

void CommandList::execute_on(Engine& engine, Objects users) {
  users.emplace_back(this);
  engine.run(*plan_, describe(), std::move(users));
}

core::Node& record_node(core::Graph& graph, Frontier<core::Node*>& frontier, core::Work work,
                        core::Ordering ordering, const std::vector<core::Node*>& also_needs) {
  std::vector<core::Link> links;
  for (core::Node* node : frontier.needs(ordering)) links.push_back({node});
  for (core::Node* node : also_needs) {
    if (std::ranges::count(links, node, &core::Link::node) == 0) links.push_back({node});
  }
  core::Node& node = graph.add_node(std::move(work), links);
  frontier.add({&node}, ordering);
  return node;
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
    lists.push_back(&list);
  }
  return lists;
}

Result<> require_no_extension(const void* next) {
  if (!next) return {};
  return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "extensions of this command");
}

Result<> list_create(ze_context_handle_t handle, ze_device_handle_t device_handle,
                     const ze_command_list_desc_t* desc_pointer, ze_command_list_handle_t* output) {
  Context& context = TRY(lookup<Context>(handle));
  Device& device = TRY(context.lookup_device(device_handle));
  const auto& desc = TRY(given(desc_pointer, "desc"));
  auto& list = TRY(given(output, "phCommandList"));
  TRY(require_at_most("desc->flags", desc.flags, 0x3f));
  const ze_command_queue_desc_t group{.ordinal = desc.commandQueueGroupOrdinal};
  TRY(check_queue_desc(&group));
  list = handle_of(create<CommandList>(context, device, group, desc.flags));
  return {};
}

Result<> list_create_immediate(ze_context_handle_t handle, ze_device_handle_t device_handle,
                               const ze_command_queue_desc_t* desc_pointer,
                               ze_command_list_handle_t* output) {
  Context& context = TRY(lookup<Context>(handle));
  Device& device = TRY(context.lookup_device(device_handle));
  auto& list = TRY(given(output, "phCommandList"));
  const ze_command_queue_desc_t desc = TRY(check_queue_desc(desc_pointer));
  list = handle_of(create<CommandList>(context, device, desc, std::nullopt));
  return {};
}

Result<> list_destroy(ze_command_list_handle_t handle) { return destroy<CommandList>(handle); }

Result<> list_close(ze_command_list_handle_t handle) {
  TRY(lookup<CommandList>(handle)).close();
  return {};
}

Result<> list_reset(ze_command_list_handle_t handle) {
  CommandList& list = TRY(lookup<CommandList>(handle));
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
  return immediate.append_several({signal, wait_count, waits}, [&] {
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

Result<> list_get_device_handle(ze_command_list_handle_t handle, ze_device_handle_t* output) {
  return give(output, handle_of(TRY(lookup<CommandList>(handle)).device()));
}

Result<> list_get_context_handle(ze_command_list_handle_t handle, ze_context_handle_t* output) {
  return give(output, handle_of(TRY(lookup<CommandList>(handle)).context()));
}

Result<> list_get_ordinal(ze_command_list_handle_t handle, uint32_t* output) {
  return give(output, TRY(lookup<CommandList>(handle)).desc().ordinal);
}

Result<> list_get_flags(ze_command_list_handle_t handle, ze_command_list_flags_t* output) {
  return give(output, TRY(lookup<CommandList>(handle)).flags());
}

Result<> list_is_immediate(ze_command_list_handle_t handle, ze_bool_t* output) {
  return give(output, TRY(lookup<CommandList>(handle)).is_immediate());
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
