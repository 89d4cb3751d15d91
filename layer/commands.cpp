#include "layer/commands.hpp"

#include <deque>

#include "core/config/options.hpp"
#include "core/order/recording.hpp"
#include "core/report/current_call.hpp"
#include "core/support/immortal.hpp"
#include "layer/host_sides.hpp"

namespace gpumock::layer {
namespace {

// A word of this size may be a flag that the host polls.
constexpr std::size_t polled_word_bytes = 8;

struct ReadyTasks : std::deque<Task*> {};

// A kernel that talks to the host may be waiting for it.
bool has_talked_to_host = false;

class Observed final : public core::Pending {
 public:
  explicit Observed(Command&& given) : command_(std::move(given)) {
    uses.certain = std::move(command_.also_uses);
    for (const auto* side : {&command_.source, &command_.destination}) {
      if (*side && (*side)->owner) uses.certain.push_back((*side)->owner);
    }
    uses.allocates = command_.allocates;
    uses.frees = command_.frees;
  }

  // This object is gone on return.
  void finish() {
    const Ref<Task> own = &task();
    core::timeline().start(*own);
    const bool has_run = own->error() == core::TaskError::none;
    start_host_sides(command_, *own, has_run);
    const core::Footprint touched = has_run ? footprint() : core::Footprint{};
    if (!command_.is_mapping) core::MappedRange::check(touched, *own);
    if (command_.maps && has_run) command_.maps->open(own->activity()->origin);
    if (command_.unmaps) command_.unmaps->close();
    const bool tells_host = command_.may_tell_host || writes_polled_word();
    const auto on_finish = std::move(command_.on_finish);
    core::timeline().finish(*own, own->error(), touched);
    if (on_finish) on_finish();
    if (!tells_host) return;
    distrust_host_writes_in_flight();
    core::Timeline::learn(*own);
  }

 private:
  core::Footprint footprint() const {
    core::Footprint touched;
    if (command_.source) touched.push_back(command_.source->access(core::AccessKind::read));
    if (command_.destination)
      touched.push_back(command_.destination->access(core::AccessKind::write));
    return touched;
  }

  bool writes_polled_word() const {
    const std::optional<Place>& to = command_.destination;
    return to && to->host && to->owner && to->shape.span() <= polled_word_bytes;
  }

  void on_release() override { watch_host_sides(command_, task()); }
  void on_ready() override { core::immortal<ReadyTasks>().push_back(&task()); }

  Command command_;
};

void finish_ready_tasks() {
  for (auto& ready = core::immortal<ReadyTasks>(); !ready.empty();) {
    Task* task = ready.front();
    ready.pop_front();
    static_cast<Observed*>(task->pending())->finish();
  }
}

}  // namespace

void count_usage(const Command& command) {
  const std::string_view action = command.action;
  const std::optional<Place>& side = command.source ? command.source : command.destination;
  if (action == "kernel") core::count_launch();
  if (action == "copy" && side) core::count_copy(side->shape.extent.bytes());
}

Ref<Task> submit(core::Queue& queue, Command&& command, std::span<const Ref<Task>> waits_for) {
  const Ref<core::Activity> activity = new core::Activity;
  activity->action = command.action;
  activity->kernel = command.kernel;
  const bool has_stack = command.needs_stack || core::is_tracing();
  const core::Callee& callee = core::current_call()->callee();
  if (!has_stack && callee.site_without_stack == core::no_site)
    callee.site_without_stack = core::intern_site(callee, {});
  activity->origin = has_stack ? core::current_site() : callee.site_without_stack;
  has_talked_to_host = has_talked_to_host || command.may_tell_host;
  const core::Ordering ordering = command.ordering;
  // Outside a call, the timeline takes no stack.
  core::CallFrame* call =
      has_stack ? core::current_call() : std::exchange(core::innermost_call, nullptr);
  Ref<Task> task = core::timeline().add(
      queue, activity, std::make_unique<Observed>(std::move(command)), waits_for, ordering);
  core::innermost_call = call;
  finish_ready_tasks();
  return task;
}

Ref<Task> make_gate(const Object& subject) {
  return core::Timeline::add_gate(&subject, std::make_unique<core::Pending>());
}

void open_gate(Task& gate, bool has_failed) {
  core::timeline().open_gate(gate, has_failed ? core::TaskError::execution : core::TaskError::none);
  finish_ready_tasks();
  core::announce_progress();
}

void learn(std::span<const Ref<Task>> tasks) {
  for (const Ref<Task>& task : tasks) core::Timeline::learn(*task);
}

void assume_all_finished() {
  has_talked_to_host = true;
  distrust_host_writes_in_flight();
  core::Timeline::forget_past();
}

void record_fetch(const Task& transfer, const Place& destination,
                  const std::function<bool()>& wait) {
  const bool may_wait = transfer.is_finished() && !has_talked_to_host && !awaits_host_code();
  const bool has_arrived = !wait || (may_wait && core::without_lock(wait));
  core::record_fetch(*transfer.activity(), has_arrived ? destination.host : nullptr,
                     destination.shape);
}

}  // namespace gpumock::layer
