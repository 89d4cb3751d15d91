#include "mock_level_zero/objects/command_list.hpp"

#include "core/ledger/pools.hpp"
#include "mock_level_zero/objects/capture.hpp"

namespace gpumock::level_zero {
namespace {

void note_use_of(const Ref<Event>& event, core::Command& command) {
  if (event && !event->is_counter_based()) command.also_uses.emplace_back(event);
}

void attach_events(core::Work& work, EventUse&& use) {
  if (work.commands.empty()) work.commands.push_back({.origin = work.origin});
  for (const Ref<Event>& event : use.waits) note_use_of(event, work.commands.front());
  note_use_of(use.signal, work.commands.back());
  note_use_of(use.reset, work.commands.back());
  work.details = std::move(use);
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

void CommandList::add(core::Work&& work, EventUse&& use, core::Ordering ordering) {
  if (runs_in_order()) ordering = full_barrier;
  // Commands start in order, so a wait holds up the later ones too, though they overlap this one.
  if (!use.waits.empty() && !ordering.before_later) {
    place(core::make_work(core::WorkType::wait_event), {.waits = std::exchange(use.waits, {})},
          {.before_later = true});
  }
  place(std::move(work), std::move(use), ordering);
}

void CommandList::add_mutable(core::Work&& work, EventUse&& use) {
  MutableCommand& command = mutable_commands.back();
  command.waits = use.waits;
  command.signal = use.signal;
  const auto& nodes = own_recording().nodes();
  const size_t first = nodes.size();
  add(std::move(work), std::move(use));
  command.waiting_node = nodes[first];
  command.node = nodes.back();
}

void CommandList::replace(MutableCommand& command, core::Work&& work) {
  EventUse use{.waits = command.waits, .signal = command.signal};
  std::erase_if(use.waits, [](const Ref<Event>& event) { return !event; });
  if (use.signal) use.signal->rule_out_counting();
  work.origin = work.commands.front().origin = command.node->work.origin;
  if (command.waiting_node != command.node) {
    core::Work& wait = command.waiting_node->work;
    wait.commands.clear();
    attach_events(wait, {.waits = std::exchange(use.waits, {})});
  }
  attach_events(work, std::move(use));
  command.node->work = std::move(work);
  command.is_updated = false;
  plan_.reset();
}

void CommandList::add_recording(const core::Graph& recording, Objects users) {
  place(core::make_work(core::WorkType::child_graph, core::Command{.also_uses = std::move(users)}),
        {}, full_barrier, &recording.clone_as(recording_kinds));
}

void CommandList::place(core::Work&& work, EventUse&& use, core::Ordering ordering,
                        core::Graph* child) {
  if (use.reset) use.reset->rule_out_counting();
  if (use.signal && !capture) {
    if (!is_immediate() || !runs_in_order()) use.signal->rule_out_counting();
    use.signal_starts_counting = use.signal->may_start_counting();
  }
  attach_events(work, std::move(use));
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

core::Graph& CommandList::own_recording() {
  if (!recording_) {
    recording_ = &core::Graph::create(recording_kinds);
    recording_->make_driver_owned();
  }
  return *recording_;
}

void CommandList::close() {
  if (is_immediate() || plan_) return;
  plan_.emplace(own_recording());
  // A pool takes a block back once its last command is appended, as it would on an immediate list.
  for (const core::Plan::Step& step : plan_->steps()) {
    for (const core::Command& command : step.work.commands) {
      if (command.pools) command.pools->marks = core::pool_marks;
    }
  }
}

void CommandList::reset() {
  plan_.reset();
  mutable_commands.clear();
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

}  // namespace gpumock::level_zero
