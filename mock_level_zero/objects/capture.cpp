#include "mock_level_zero/objects/capture.hpp"

#include <memory>

#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/streams/capture.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::level_zero {
namespace {

struct OpenCaptures : std::vector<std::unique_ptr<Capture>> {};

bool does_real_work(core::WorkType type) {
  return type != core::WorkType::wait_event && type != core::WorkType::record_event;
}

bool is_internal_to_graphs(const Event& event) {
  return event.is_counter_based() &&
         (event.traits().counter_flags & ZE_EVENT_COUNTER_BASED_FLAG_GRAPH_EXTERNAL) == 0;
}

}  // namespace

Capture::Capture(Graph& graph) : graph_(graph), began_(core::current_site()) {}

void Capture::begin(CommandList& list, Graph& graph) {
  graph.capture = core::immortal<OpenCaptures>().emplace_back(new Capture(graph)).get();
  graph.primary_list = &list;
  graph.capture->add_branch(list, 0);
}

void Capture::add_branch(CommandList& list, size_t parent) {
  branches_.push_back({&list, parent});
  list.capture = this;
}

size_t Capture::branch_of(const CommandList& list) const {
  return std::ranges::find(branches_, &list, &Branch::list) - branches_.begin();
}

Capture* Capture::signalling(const Event& event) {
  for (const auto& capture : core::immortal<OpenCaptures>()) {
    if (capture->signals_.contains(&event)) return capture.get();
  }
  return nullptr;
}

Failure Capture::violation(core::Code code, std::string message) const {
  core::raise(Rule::capture_violation, std::move(message),
              {{"called at", core::current_site()}, {"capture began at", began_}});
  return {code};
}

Failure Capture::refuse_wait_for(const core::Object& subject) const {
  return violation(
      ZE_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
      fmt::format("the host waits for {}, whose work is being captured and will not run",
                  subject.describe()));
}

Result<> Capture::admit(CommandList& list, const EventUse& use) {
  Capture* joined = list.capture;
  size_t parent = 0;
  for (const Ref<Event>& event : use.waits) {
    Capture* capture = signalling(*event);
    if (!capture || capture == joined) continue;
    if (joined || !list.can_be_captured()) {
      return capture->violation(
          joined ? ZE_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT
                 : ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
          fmt::format("{} waits for {}, which is signalled in a capture, but the list {}",
                      list.describe(), event->describe(),
                      joined ? "is part of another" : "cannot be captured"));
    }
    joined = capture;
    parent = capture->signals_.at(event.get()).branch;
  }
  if (joined && !list.capture) joined->add_branch(list, parent);
  const Capture* owner = use.signal && !joined ? signalling(*use.signal) : nullptr;
  if (owner && is_internal_to_graphs(*use.signal)) {
    return owner->violation(ZE_RESULT_ERROR_GRAPH_INTERNAL_EVENT,
                            fmt::format("{} is internal to a capture, but {} signals it outside",
                                        use.signal->describe(), list.describe()));
  }
  return {};
}

core::Node& Capture::record(CommandList& list, core::Work work, core::Ordering ordering) {
  const size_t index = branch_of(list);
  auto& use = std::any_cast<EventUse&>(work.details);
  std::vector<core::Node*> signallers;
  std::erase_if(use.waits, [&](const Ref<Event>& event) {
    const auto found = signals_.find(event.get());
    if (found == signals_.end()) return false;
    signallers.push_back(found->second.node);
    Branch& source = branches_[found->second.branch];
    if (source.parent == index && source.loose_end &&
        source.loose_end->identity().id <= found->second.node->identity().id) {
      source.loose_end = nullptr;
    }
    return true;
  });
  const Event* signal = use.signal.get();
  signals_.erase(use.reset.get());
  Branch& branch = branches_[index];
  const bool needs_join =
      index != 0 && (branch.frontier.ends().empty() || does_real_work(work.type));
  core::Node& node = record_node(graph_, branch.frontier, std::move(work), ordering, signallers);
  if (needs_join) branch.loose_end = &node;
  if (signal) signals_[signal] = {&node, index};
  return node;
}

bool Capture::check_joins() const {
  for (const Branch& branch : branches_) {
    if (!branch.loose_end) continue;
    core::report_unjoined_fork(*graph_.primary_list, *branch.loose_end, began_);
    return false;
  }
  return true;
}

void Capture::remove(CommandList& list) {
  if (!began_on(list)) {
    branches_[branch_of(list)].list = nullptr;
    list.capture = nullptr;
    return;
  }
  Graph& graph = graph_;
  end();
  if (graph.is_driver_owned()) graph.destroy();
}

void Capture::end() {
  for (const Branch& branch : branches_) {
    if (branch.list) branch.list->capture = nullptr;
  }
  graph_.capture = nullptr;
  auto& open = core::immortal<OpenCaptures>();
  open.erase(std::ranges::find(open, this, &std::unique_ptr<Capture>::get));
}

}  // namespace gpumock::level_zero
