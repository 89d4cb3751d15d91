#include "core/commands/scheduler.hpp"

#include <algorithm>

#include "core/calls/call.hpp"
#include "core/commands/driver_threads.hpp"
#include "core/commands/execute.hpp"
#include "core/process/machine.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::uint64_t clock_tick_ns = 1000;
// So that code which handles "not finished yet" runs at least twice.
constexpr std::uint8_t polls_before_progress = 3;

}  // namespace

Scheduler& scheduler() { return immortal<Scheduler>(); }

std::uint64_t Scheduler::read_clock() { return clock_ += clock_tick_ns; }

void Scheduler::add_need(Task& task, Task& needed, bool inherits_failure) {
  if (!needed.is_finished()) {
    task.needs_.emplace_back(&needed);
    ++task.unfinished_needs_;
    needed.dependents_.push_back({&task, inherits_failure});
  } else if (inherits_failure && needed.error_ != TaskError::none) {
    task.error_ = TaskError::dependency;
  }
}

void Scheduler::add_queue_order(Task& task, Queue& queue, Ordering ordering) {
  if (queue.barrier_) add_need(task, *queue.barrier_, false);
  if (!queue.in_order_ && ordering.after_earlier) {
    for (auto at = queue.unfinished_.rbegin(); at != queue.unfinished_.rend(); ++at) {
      add_need(task, **at, false);
      if (at->get() == queue.last_join_.get()) break;
    }
    queue.last_join_ = &task;
  }
  if (queue.in_order_ || ordering.before_later) queue.barrier_ = &task;
}

Ref<Task> Scheduler::submit(Queue& queue, Command command, std::span<const Ref<Task>> waits_for,
                            Ordering ordering) {
  Ref<Task> task = new Task;
  task->sequence_ = ++last_sequence_;
  task->timestamps_.queued = read_clock();
  task->command_ = std::move(command);
  if (task->command_.origin == no_site) task->command_.origin = current_site();
  task->command_.for_each_object([](Object& object) { object.add_use(); });
  task->queue_ = &queue;
  queue.add_use();

  if (!ordering.detached) add_queue_order(*task, queue, ordering);
  for (const Ref<Task>& needed : waits_for) add_need(*task, *needed, ordering.inherits_failure);
  if (queue.unfinished_.empty()) busy_queues_.emplace(queue.identity().id, &queue);
  task->position_ = queue.unfinished_.insert(queue.unfinished_.end(), task);
  if (task->unfinished_needs_ == 0) make_ready(*task);
  return task;
}

Ref<Task> Scheduler::make_gate() {
  Ref<Task> gate = new Task;
  gate->progress_ = Progress::submitted;
  return gate;
}

void Scheduler::open_gate(Task& gate, TaskError error) { complete(gate, error); }

void Scheduler::make_ready(Task& task) {
  (task.is_wanted_ ? wanted_ : deferred_).emplace(task.sequence_, &task);
}

void Scheduler::want(Task& task) {
  // Not recursive: a chain of commands can be far deeper than the stack.
  std::vector<Task*> to_visit{&task};
  while (!to_visit.empty()) {
    Task& next = *to_visit.back();
    to_visit.pop_back();
    if (next.is_finished() || std::exchange(next.is_wanted_, true)) continue;
    if (auto ready = deferred_.extract(next.sequence_)) wanted_.insert(std::move(ready));
    for (const Ref<Task>& needed : next.needs_) to_visit.push_back(needed.get());
  }
}

void Scheduler::want_unless_manual(Task& task) {
  if (options().schedule != Schedule::manual) want(task);
}

void Scheduler::set_progress(Task& task, Progress progress) {
  if (task.progress_ == Progress::queued) task.timestamps_.submitted = read_clock();
  task.progress_ = progress;
  // They are sorted by progress, so a task that jumps ahead still notifies them in order.
  while (!task.watchers_.empty() && task.watchers_.front().progress <= progress) {
    const Task::Watcher watcher = std::move(task.watchers_.front());
    task.watchers_.erase(task.watchers_.begin());
    watcher.notify();
  }
}

void Scheduler::flush(Queue& queue) {
  auto at = queue.unfinished_.end();
  while (at != queue.unfinished_.begin() && (*std::prev(at))->sequence_ > queue.flushed_through_)
    --at;
  queue.flushed_through_ = last_sequence_;
  for (; at != queue.unfinished_.end(); ++at) {
    Task& task = **at;
    if (task.progress_ == Progress::queued) set_progress(task, Progress::submitted);
    const bool leads_to_callback = !task.watchers_.empty() || awaited_retirements_ > 0 ||
                                   std::holds_alternative<HostCall>(task.command_.action);
    if (leads_to_callback) want_unless_manual(task);
  }
}

template <typename Condition>
void Scheduler::block_until(Condition condition) {
  for (advance(); !condition(); advance()) await_progress();
  grant_callbacks_grace();
}

void Scheduler::wait(std::span<const Ref<Task>> tasks) {
  for (const Ref<Task>& task : tasks) {
    if (task->queue_) flush(*task->queue_);
    want(*task);
  }
  block_until([&] {
    while (!tasks.empty() && tasks.front()->is_finished()) tasks = tasks.subspan(1);
    return tasks.empty();
  });
}

void Scheduler::finish(Queue& queue) {
  const std::vector<Ref<Task>> tasks(queue.unfinished_.begin(), queue.unfinished_.end());
  wait(tasks);
}

void Scheduler::poll(Task& task) {
  if (task.is_finished()) return;
  if (task.polls_ < polls_before_progress) ++task.polls_;
  if (task.polls_ < polls_before_progress) return;
  want_unless_manual(task);
  advance();
}

void Scheduler::watch(Task& task, Progress progress, std::function<void()> notify) {
  if (task.progress_ >= progress) return notify();
  const auto later =
      std::ranges::upper_bound(task.watchers_, progress, {}, &Task::Watcher::progress);
  task.watchers_.insert(later, {progress, std::move(notify)});
  if (task.progress_ != Progress::queued) want_unless_manual(task);
}

void Scheduler::begin_awaiting_retirement() {
  if (awaited_retirements_++ > 0) return;
  for (const auto& [id, queue] : busy_queues_) {
    for (const Ref<Task>& task : queue->unfinished_) {
      if (task->progress_ != Progress::queued) want_unless_manual(*task);
    }
  }
}

Task& Scheduler::take(ReadyTasks& ready) {
  auto chosen = ready.begin();
  const auto newest = std::prev(ready.end());
  if (options().schedule == Schedule::lazy) {
    // Unordered commands then run in reverse, which shows up a missing dependency.
    chosen = newest;
  } else if (options().schedule == Schedule::random) {
    chosen = ready.lower_bound(chosen->first + random_() % (newest->first - chosen->first + 1));
  }
  return *ready.extract(chosen).mapped();
}

void Scheduler::advance() {
  while (!wanted_.empty() || !deferred_.empty()) {
    const Schedule schedule = options().schedule;
    if (!wanted_.empty()) {
      run(take(wanted_));
    } else if (schedule == Schedule::eager ||
               (schedule == Schedule::random && random_() % 2 == 0)) {
      run(take(deferred_));
    } else {
      if (schedule != Schedule::manual) arm_idle_timer();
      return;
    }
  }
}

bool Scheduler::step() {
  ReadyTasks& ready = wanted_.empty() ? deferred_ : wanted_;
  if (ready.empty()) return false;
  const Ref<Task> task = ready.extract(ready.begin()).mapped();
  run(*task);
  block_until([&] { return task->is_finished(); });
  return true;
}

void Scheduler::run_all() {
  while (!wanted_.empty() || !deferred_.empty()) run(take(wanted_.empty() ? deferred_ : wanted_));
}

void Scheduler::settle() {
  settling_ = true;
  run_all();
  settling_ = false;
}

std::size_t Scheduler::unfinished_after(std::uint64_t sequence) const {
  std::size_t count = 0;
  for (const auto& [id, queue] : busy_queues_) {
    count += std::ranges::count_if(
        queue->unfinished_, [&](const Ref<Task>& task) { return task->sequence_ > sequence; });
  }
  return count;
}

void Scheduler::run(Task& task) {
  if (task.error_ != TaskError::none) return complete(task, task.error_);
  set_progress(task, Progress::running);
  task.timestamps_.started = read_clock();
  clock_ += device_time_ns(task.command_);
  if (settling_ && reaches_into_host(task.command_)) return complete(task, TaskError::none);
  if (std::holds_alternative<HostCall>(task.command_.action)) return start_host_call(task);
  complete(task, execute(task.command_) ? TaskError::none : TaskError::execution);
}

void Scheduler::start_host_call(Task& task) {
  run_host_function({std::get<HostCall>(task.command_.action).function, [this, &task] {
                       complete(task, TaskError::none);
                       advance();
                     }});
}

void Scheduler::complete(Task& task, TaskError error) {
  const Ref<Task> keep = &task;
  ++finished_;
  task.error_ = error;
  task.timestamps_.ended = read_clock();
  set_progress(task, Progress::finished);

  for (const auto& [dependent, inherits_failure] : std::exchange(task.dependents_, {})) {
    if (inherits_failure && error != TaskError::none) dependent->error_ = TaskError::dependency;
    if (--dependent->unfinished_needs_ == 0) make_ready(*dependent);
  }
  task.needs_ = std::vector<Ref<Task>>();
  std::exchange(task.command_, {}).for_each_object([](Object& object) { object.remove_use(); });
  if (Queue* queue = std::exchange(task.queue_, nullptr)) {
    if (error != TaskError::none) queue->has_failed_task_ = true;
    queue->unfinished_.erase(task.position_);
    if (queue->unfinished_.empty()) busy_queues_.erase(queue->identity().id);
    queue->remove_use();
  }
  announce_progress();
}

}  // namespace gpumock::core
