#include "core/order/timeline.hpp"

#include <algorithm>
#include <array>

#include "core/config/options.hpp"
#include "core/order/host_buffers.hpp"
#include "core/order/in_use.hpp"
#include "core/order/mapped_range.hpp"
#include "core/order/pruning.hpp"
#include "core/order/races.hpp"
#include "core/order/task_trace.hpp"
#include "core/os/thread_serial.hpp"
#include "core/report/current_call.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {

Timeline& timeline() { return immortal<Timeline>(); }

void Timeline::update_horizon() const {
  const auto submitted_at = [](const Ref<Task>& task) { return task->pending_->submitted_at_; };
  horizon.oldest = unfinished_.empty() ? UINT64_MAX : submitted_at(unfinished_.front());
  horizon.newest =
      unfinished_.empty() ? 0 : std::max(submitted_at(unfinished_.back()), last_signal_);
}

void Timeline::note_signal(const Task& task) {
  last_signal_ = std::max(last_signal_, task.clock_.host_time());
  update_horizon();
}

// A gate is made by its subject's constructor, before that has an id.
void Timeline::name_subject(Pending& gate) {
  if (!gate.unnamed_subject_ || gate.unnamed_subject_->identity().id == 0) return;
  gate.subject_ =
      std::make_unique<Identity>(std::exchange(gate.unnamed_subject_, nullptr)->identity());
}

void Timeline::add_need(Task& task, Task& needed, bool inherits_failure) {
  Pending& pending = *task.pending_;
  if (!needed.is_finished()) {
    ++pending.unfinished_needs_;
    if (needed.pending_->is_held_) ++pending.held_needs_;
    needed.pending_->dependents_.push_back({&task, inherits_failure});
    name_subject(*needed.pending_);
  } else if (inherits_failure && needed.error_ != TaskError::none) {
    task.error_ = TaskError::dependency;
  }
  if (needed.is_known() && !is_tracing()) return;
  pending.needs_.emplace_back(&needed);
  task.unflushed_.add_all(needed.unflushed_);
  if (needed.activity_ && task.activity_ &&
      needed.activity_->queue.get() != task.activity_->queue.get()) {
    task.unflushed_.add(needed.activity_);
  }
}

void Timeline::add_queue_order(Task& task, Queue& queue, Ordering ordering) {
  if (queue.barrier_) add_need(task, *queue.barrier_, false);
  if (!queue.is_in_order() && ordering.after_earlier) {
    for (const Ref<Task>& earlier : std::exchange(queue.finished_, {}))
      add_need(task, *earlier, false);
    for (auto at = queue.unfinished_.rbegin(); at != queue.unfinished_.rend(); ++at) {
      add_need(task, **at, false);
      if (at->get() == queue.last_join_.get()) break;
    }
    queue.last_join_ = &task;
  }
  if (queue.is_in_order() || ordering.before_later) queue.barrier_ = &task;
}

Ref<Task> Timeline::add(Queue& queue, Ref<Activity> activity, std::unique_ptr<Pending> added,
                        std::span<const Ref<Task>> waits_for, Ordering ordering) {
  Pending& pending = *added;
  Ref<Task> task = new Task(std::move(added));
  activity->sequence = ++last_sequence_;
  activity->queue = queue.record_;
  activity->submitted = current_call() ? current_site() : activity->origin;
  queue.record_->identity = queue.identity();
  queue.record_->enqueuing_thread = thread_serial();
  task->activity_ = std::move(activity);
  task->clock_.follow_host();
  pending.submitted_at_ = task->clock_.host_time();
  pending.queue_ = &queue;
  if (is_tracing()) pending.submitted_mark = trace_mark();
  begin_uses(*task);

  if (!ordering.detached) add_queue_order(*task, queue, ordering);
  for (const Ref<Task>& needed : waits_for) add_need(*task, *needed, ordering.inherits_failure);
  pending.in_queue_ = queue.unfinished_.insert(queue.unfinished_.end(), task);
  pending.in_timeline_ = unfinished_.insert(unfinished_.end(), task);
  update_horizon();

  pending.is_held_ = pending.held_needs_ > 0 || pending.waits_for_host_;
  if (!pending.is_held_) pending.on_release();
  if (pending.is_ready()) pending.on_ready();
  return task;
}

void Timeline::start(Task& task) {
  if (task.clock_.has_started()) return;
  BlockVector<const Clock*> earlier;
  for (const Ref<Task>& needed : task.needs()) {
    if (earlier.empty() || earlier.back() != &needed->clock_) earlier.push_back(&needed->clock_);
  }
  Queue& queue = *task.queue();
  task.clock_.start(earlier, queue.lane_.get());
  queue.lane_ = task.clock_.own().lane;
  task.activity_->stamp = task.clock_.own();
  task.activity_->earlier = task.clock_.others();
  check_uses(task);
}

void Timeline::follow_host(Task& task) {
  task.clock_.follow_host();
  note_signal(task);
}

void Timeline::release_hold(Task& task) {
  if (!task.pending_->is_held_) return;
  // Not recursive: a chain of commands can be far deeper than the stack.
  std::vector<Pending*> to_release{task.pending()};
  while (!to_release.empty()) {
    Pending& next = *to_release.back();
    to_release.pop_back();
    if (!std::exchange(next.is_held_, false)) continue;
    if (!next.task().is_finished()) next.on_release();
    for (const Pending::Dependent& edge : next.dependents_) {
      Pending* dependent = edge.task->pending();
      // Any one cause opens a gate.
      const bool is_free = dependent && (!dependent->queue_ || --dependent->held_needs_ == 0);
      if (is_free && !dependent->waits_for_host_) to_release.push_back(dependent);
    }
  }
}

void Timeline::leave_queue(Task& task, const Pending& pending) {
  Queue& queue = *pending.queue_;
  if (task.error_ != TaskError::none) queue.on_failed_task();
  add_and_prune(queue.finished_, Ref<Task>(&task), queue.finished_after_pruning_,
                [](const Ref<Task>& other) -> const Stamp& { return other->clock_.own(); });
  queue.unfinished_.erase(pending.in_queue_);
}

void Timeline::finish(Task& task, TaskError error, const Footprint& footprint) {
  const Ref<Task> keep = &task;
  // Such a task may have waited for any thread, so it is ordered after all that the host now knows.
  if (task.pending_->waits_for_host_ && task.progress_ == Progress::running) follow_host(task);
  check_races(footprint, task);
  ++finished_;
  task.error_ = error;
  if (is_tracing()) trace_task(task);
  task.pending_->set_progress(Progress::finished);
  release_hold(task);
  if (task.queue()) {
    unfinished_.erase(task.pending_->in_timeline_);
    update_horizon();
  }

  const std::unique_ptr<Pending> pending = std::move(task.pending_);
  for (const auto& [dependent, inherits_failure] : pending->dependents_) {
    if (!dependent->activity_) {
      open_gate_after(*dependent, task);
      continue;
    }
    if (inherits_failure && error != TaskError::none) dependent->error_ = TaskError::dependency;
    if (--dependent->pending_->unfinished_needs_ == 0) dependent->pending_->on_ready();
  }
  if (!pending->queue_) return;
  leave_queue(task, *pending);
  end_uses(pending->uses, *pending->queue_);
}

Ref<Task> Timeline::add_gate(const Object* subject, std::unique_ptr<Pending> pending) {
  pending->is_held_ = true;
  pending->unnamed_subject_ = subject;
  name_subject(*pending);
  Ref<Task> gate = new Task(std::move(pending));
  gate->progress_ = Progress::submitted;
  return gate;
}

void Timeline::open_gate(Task& gate, TaskError error) {
  if (gate.is_finished()) return;
  follow_host(gate);
  gate.clock_.start({}, nullptr);
  finish(gate, error);
  // What the host has signalled itself, it knows.
  learn(gate);
}

void Timeline::open_gate_after(Task& gate, Task& cause) {
  if (gate.is_finished()) return;
  if (!cause.is_finished()) {
    add_need(gate, cause, false);
    if (!cause.pending_->is_held_) release_hold(gate);
    return;
  }
  if (is_tracing()) gate.pending_->needs_ = {&cause};
  gate.clock_.start(std::array<const Clock*, 1>{&cause.clock_}, nullptr);
  note_signal(gate);
  finish(gate, TaskError::none);
}

TaskList::const_iterator Timeline::flush(Queue& queue) const {
  const std::uint64_t flushed = std::exchange(queue.record_->flushed_through, last_sequence_);
  auto first = queue.unfinished_.cend();
  while (first != queue.unfinished_.cbegin() && (*std::prev(first))->activity_->sequence > flushed)
    --first;
  return first;
}

void Timeline::begin_wait(Task& task) {
  task.unflushed_.report();
  if (task.pending_) name_subject(*task.pending_);
}

void Timeline::learn(const Task& task) {
  if (task.is_finished()) learn_clock(task.clock_.own(), task.clock_.others());
}

void Timeline::learn_users_of(const Object& object) {
  for (const Ref<Activity>& user : started_users_of(object))
    learn_clock(user->stamp, user->earlier.get());
}

bool Timeline::surely_follows(const Task& task, const Task& earlier) {
  const bool share_queue = task.activity_->queue.get() == earlier.activity_->queue.get();
  if (earlier.is_known() ||
      (share_queue && task.queue()->is_in_order() && !task.activity_->was_recorded()))
    return true;
  constexpr std::size_t most_visits = 256;
  std::vector<const Task*> found{&task};
  for (std::size_t next = 0; next < std::min(found.size(), most_visits); ++next) {
    const Task& later = *found[next];
    if (&later == &earlier) return true;
    if (later.clock_.has_started()) {
      if (earlier.clock_.has_started() && later.clock_.includes(earlier.clock_.own())) return true;
    } else if (!later.activity_ || later.activity_->sequence > earlier.activity_->sequence) {
      for (const Ref<Task>& need : later.needs()) found.push_back(need.get());
    }
  }
  return false;
}

void Timeline::check_unrun_tasks(Footprint (*footprint_of)(const Task&)) {
  const auto has_started = [](const Ref<Task>& task) { return task->clock_.has_started(); };
  for (const Ref<Task>& task : unfinished_) {
    if (task->pending_->is_held_ || has_started(task) ||
        !std::ranges::all_of(task->needs(), has_started))
      continue;
    start(*task);
    check_races(footprint_of(*task), *task);
  }
}

void Timeline::forget_past() {
  forget_clocks();
  host_buffers().forget_all();
  MappedRange::forget_all();
}

}  // namespace gpumock::core
