// The part of the scheduler that makes tasks and the edges between them.
#include <algorithm>

#include "core/config/options.hpp"
#include "core/order/host_buffers.hpp"
#include "core/order/in_use.hpp"
#include "core/order/races.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/device_faults.hpp"
#include "core/sim/execute.hpp"
#include "core/sim/executor.hpp"

namespace gpumock::core {

// A gate is made by its subject's constructor, before that has an id.
void Executor::name_subject(Task& gate) {
  if (!gate.unnamed_subject_ || gate.unnamed_subject_->identity().id == 0) return;
  gate.subject_ =
      std::make_unique<Identity>(std::exchange(gate.unnamed_subject_, nullptr)->identity());
}

void Executor::add_need(Task& task, Task& needed, bool inherits_failure) {
  if (!needed.is_finished()) {
    ++task.unfinished_needs_;
    if (needed.is_held_) ++task.held_needs_;
    needed.dependents_.push_back({&task, inherits_failure});
    name_subject(needed);
  } else if (inherits_failure && needed.error_ != TaskError::none) {
    task.error_ = TaskError::dependency;
  }
  if (is_known(needed) && !is_tracing()) return;
  task.needs_.emplace_back(&needed);
  task.unflushed_.add_all(needed.unflushed_);
  if (needed.activity_ && task.activity_ &&
      needed.activity_->queue.get() != task.activity_->queue.get()) {
    task.unflushed_.add(needed.activity_);
  }
}

void Executor::add_queue_order(Task& task, Queue& queue, Ordering ordering) {
  if (queue.barrier_) add_need(task, *queue.barrier_, false);
  if (!queue.in_order_ && ordering.after_earlier) {
    for (const Ref<Task>& earlier : std::exchange(queue.finished_, {})) {
      add_need(task, *earlier, false);
    }
    for (auto at = queue.unfinished_.rbegin(); at != queue.unfinished_.rend(); ++at) {
      add_need(task, **at, false);
      if (at->get() == queue.last_join_.get()) break;
    }
    queue.last_join_ = &task;
  }
  if (queue.in_order_ || ordering.before_later) queue.barrier_ = &task;
}

Ref<Task> Executor::submit(Queue& queue, Command&& command, std::span<const Ref<Task>> waits_for,
                           Ordering ordering) {
  Ref<Task> task = new Task(std::move(command));
  Command& own = task->command_;
  task->sequence_ = ++last_sequence_;
  task->timestamps_.queued = read_clock();
  if (own.origin == no_site) own.origin = current_site();
  own.for_each_object([](Object& object) { object.add_use(); });
  note_submitted_uses(own, queue);
  task->is_doomed_ = is_chosen_to_fail(own);
  task->queue_ = &queue;
  queue.add_use();

  queue.record_->identity = queue.identity();
  queue.record_->is_in_order = queue.in_order_;
  Activity& activity = *(task->activity_ = new Activity);
  activity.sequence = task->sequence_;
  activity.action = action_name(own);
  if (const auto* launch = std::get_if<Launch>(&own.action)) {
    activity.kernel = Name(launch->readable_name());
  }
  activity.queue = queue.record_;
  activity.origin = own.origin;
  activity.submitted = current_call() ? current_site() : own.origin;
  // An unmap or a prefetch moves nothing here, but is more than a marker to its caller.
  if (std::holds_alternative<Marker>(own.action) && !own.also_uses.empty()) {
    if (const Callee* entry = site_entry(own.origin)) activity.action = entry->name;
  }
  if (is_tracing()) task->submitted_mark = trace_mark();
  task->host_view_ = knowledge_.view();

  if (!ordering.detached) add_queue_order(*task, queue, ordering);
  for (const Ref<Task>& needed : waits_for) add_need(*task, *needed, ordering.inherits_failure);
  task->is_held_ = task->held_needs_ > 0 || std::holds_alternative<HostCall>(own.action);
  if (!task->is_held_) host_buffers().on_free_to_start(own, task->activity_);
  if (queue.unfinished_.empty()) busy_queues_.insert(place_among_busy(queue.identity().id), &queue);
  task->position_ = queue.unfinished_.insert(queue.unfinished_.end(), task);
  if (task->unfinished_needs_ == 0) make_ready(*task);
  return task;
}

Ref<Task> Executor::make_gate(const Object* subject) {
  Ref<Task> gate = new Task;
  gate->progress_ = Progress::submitted;
  gate->is_held_ = true;
  gate->unnamed_subject_ = subject;
  name_subject(*gate);
  return gate;
}

void Executor::open_gate(Task& gate, TaskError error) {
  if (gate.is_finished()) return;
  gate.clock_.start({}, knowledge_.view(), nullptr);
  complete(gate, error);
  // What the host has signalled itself, it knows.
  learn(gate);
}

void Executor::open_gate_after(Task& gate, Task& cause) {
  if (gate.is_finished()) return;
  if (cause.is_finished()) {
    if (is_tracing()) gate.needs_ = {&cause};
    gate.clock_.start(std::array{&cause.clock_}, {}, nullptr);
    return complete(gate, TaskError::none);
  }
  add_need(gate, cause, false);
  if (!cause.is_held_) release_hold(gate);
  if (gate.is_wanted_) want(cause);
}

void Executor::release_hold(Task& task) {
  if (!task.is_held_) return;
  // Not recursive: a chain of commands can be far deeper than the stack.
  std::vector<Task*> to_release{&task};
  while (!to_release.empty()) {
    Task& next = *to_release.back();
    to_release.pop_back();
    if (!std::exchange(next.is_held_, false)) continue;
    if (next.activity_) host_buffers().on_free_to_start(next.command_, next.activity_);
    for (const Task::Dependent& edge : next.dependents_) {
      Task& dependent = *edge.task;
      // Any one cause opens a gate.
      const bool is_free = !dependent.activity_ || --dependent.held_needs_ == 0;
      if (is_free && !std::holds_alternative<HostCall>(dependent.command_.action)) {
        to_release.push_back(&dependent);
      }
    }
  }
}

void Executor::start_clock(Task& task) {
  if (task.clock_.has_started()) return;
  BlockVector<Clock*> earlier;
  for (const Ref<Task>& needed : task.needs_) {
    if (earlier.empty() || earlier.back() != &needed->clock_) earlier.push_back(&needed->clock_);
  }
  task.clock_.start(earlier, std::exchange(task.host_view_, {}), task.queue_->lane_.get());
  task.queue_->lane_ = task.clock_.own().lane;
  task.activity_->stamp = task.clock_.own();
  task.activity_->earlier = task.clock_.others();
  note_started_uses(task.command_, *task.queue_, task.activity_, task.clock_);
}

void Executor::check_unrun_tasks() {
  for (Task* task : unfinished_tasks()) {
    const auto has_started = [](const Ref<Task>& need) { return need->clock_.has_started(); };
    if (task->is_held_ || task->clock_.has_started() ||
        !std::ranges::all_of(task->needs_, has_started)) {
      continue;
    }
    start_clock(*task);
    check_races(task->command_, task->activity_, task->clock_);
  }
}

}  // namespace gpumock::core
