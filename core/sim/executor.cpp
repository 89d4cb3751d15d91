#include "core/sim/executor.hpp"

#include <algorithm>

#include "core/config/options.hpp"
#include "core/order/host_buffers.hpp"
#include "core/order/pruning.hpp"
#include "core/order/races.hpp"
#include "core/order/task_trace.hpp"
#include "core/os/lock.hpp"
#include "core/sim/device_faults.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/execute.hpp"
#include "core/sim/host_clock.hpp"
#include "core/sim/stuck_waits.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::uint64_t clock_tick_ns = 1000;

}  // namespace

Executor& executor() { return immortal<Executor>(); }

std::uint64_t Executor::read_clock() {
  return clock_ = std::max(clock_, least_device_time()) + clock_tick_ns;
}

std::vector<Queue*>::iterator Executor::place_among_busy(std::uint64_t queue_id) {
  return std::ranges::lower_bound(busy_queues_, queue_id, {},
                                  [](const Queue* queue) { return queue->identity().id; });
}

void Executor::make_ready(Task& task) {
  (task.is_wanted_ ? wanted_ : deferred_).emplace(task.sequence_, &task);
}

void Executor::want(Task& task) {
  // Not recursive: a chain of commands can be far deeper than the stack.
  for (to_want_.push_back(&task); !to_want_.empty();) {
    Task& next = *to_want_.back();
    to_want_.pop_back();
    if (next.is_finished() || std::exchange(next.is_wanted_, true)) continue;
    if (next.unfinished_needs_ == 0 && deferred_.erase(next.sequence_) != 0) make_ready(next);
    for (const Ref<Task>& needed : next.needs_) to_want_.push_back(needed.get());
  }
}

void Executor::want_unless_manual(Task& task) {
  if (options().schedule != Schedule::manual) want(task);
}

void Executor::set_progress(Task& task, Progress progress) {
  if (task.progress_ == Progress::queued) task.timestamps_.submitted = read_clock();
  task.progress_ = progress;
  // They are sorted by progress, so a task that jumps ahead still notifies them in order.
  while (!task.watchers_.empty() && task.watchers_.front().progress <= progress) {
    const Task::Watcher watcher = std::move(task.watchers_.front());
    task.watchers_.erase(task.watchers_.begin());
    watcher.notify();
  }
}

void Executor::flush(Queue& queue) {
  auto at = queue.unfinished_.end();
  const std::uint64_t flushed = std::exchange(queue.record_->flushed_through, last_sequence_);
  while (at != queue.unfinished_.begin() && (*std::prev(at))->sequence_ > flushed) --at;
  for (; at != queue.unfinished_.end(); ++at) {
    Task& task = **at;
    if (task.progress_ == Progress::queued) set_progress(task, Progress::submitted);
    const bool leads_to_callback = !task.watchers_.empty() || awaited_retirements_ > 0 ||
                                   std::holds_alternative<HostCall>(task.command_.action);
    if (leads_to_callback) want_unless_manual(task);
  }
}

void Executor::watch(Task& task, Progress progress, std::function<void()> notify) {
  if (task.progress_ >= progress) return notify();
  const auto later =
      std::ranges::upper_bound(task.watchers_, progress, {}, &Task::Watcher::progress);
  task.watchers_.insert(later, {progress, std::move(notify)});
  if (task.progress_ != Progress::queued) want_unless_manual(task);
}

void Executor::begin_awaiting_retirement() {
  if (awaited_retirements_++ > 0) return;
  for (const Queue* queue : busy_queues_) {
    for (const Ref<Task>& task : queue->unfinished_) {
      if (task->progress_ != Progress::queued) want_unless_manual(*task);
    }
  }
}

Task& Executor::take(ReadyTasks& ready) {
  auto chosen = ready.begin();
  const auto newest = ready.size() == 1 ? chosen : std::prev(ready.end());
  if (options().schedule == Schedule::lazy) {
    // Unordered commands then run in reverse, which shows up a missing dependency.
    chosen = newest;
  } else if (options().schedule == Schedule::random) {
    chosen = ready.lower_bound(chosen->first + random_() % (newest->first - chosen->first + 1));
  }
  Task& task = *chosen->second;
  ready.erase(chosen);
  return task;
}

void Executor::run_what_is_wanted() {
  for (await_brief_jobs(); !wanted_.empty() || !deferred_.empty(); await_brief_jobs()) {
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

bool Executor::step() {
  ReadyTasks& ready = wanted_.empty() ? deferred_ : wanted_;
  if (ready.empty()) return false;
  const Ref<Task> task = ready.extract(ready.begin()).mapped();
  run(*task);
  advance();
  await_unless_stuck([&] { return task->is_finished(); });
  // The test has watched it finish.
  learn(*task);
  grant_callbacks_grace();
  return true;
}

void Executor::run_all() {
  while (!wanted_.empty() || !deferred_.empty()) run(take(wanted_.empty() ? deferred_ : wanted_));
}

void Executor::settle() {
  settling_ = true;
  run_all();
  settling_ = false;
}

std::size_t Executor::unfinished_after(std::uint64_t sequence) const {
  std::size_t count = 0;
  for (const Queue* queue : busy_queues_) {
    count += std::ranges::count_if(
        queue->unfinished_, [&](const Ref<Task>& task) { return task->sequence_ > sequence; });
  }
  return count;
}

std::vector<Task*> Executor::unfinished_tasks() const {
  std::vector<Task*> tasks;
  for (const Queue* queue : busy_queues_) {
    for (const Ref<Task>& task : queue->unfinished_) tasks.push_back(task.get());
  }
  std::ranges::sort(tasks, {}, &Task::sequence_);
  return tasks;
}

void Executor::run(Task& task) {
  const Command& command = task.command_;
  start_clock(task);
  if (task.error_ == TaskError::none && (task.is_doomed_ || is_on_lost_device(*task.activity_))) {
    task.error_ = TaskError::execution;
  }
  if (task.error_ != TaskError::none) {
    host_buffers().on_cancel(command, task.activity_);
    return complete(task, task.error_);
  }
  set_progress(task, Progress::running);
  task.timestamps_.started = read_clock();
  if (is_tracing()) task.traced = trace_mark();
  clock_ += device_time_ns(command);
  bool succeeded = true;
  if (settling_ && reaches_into_host(command)) {
    host_buffers().on_cancel(command, task.activity_);
  } else if (std::holds_alternative<HostCall>(command.action)) {
    return start_host_call(task);
  } else {
    ++working_tasks_;
    succeeded = host_buffers().on_start(command, task.activity_) && execute(command);
    host_buffers().on_end(command);
    --working_tasks_;
  }
  check_races(command, task.activity_, task.clock_);
  complete(task, succeeded ? TaskError::none : TaskError::execution);
}

void Executor::start_host_call(Task& task) {
  const auto& call = std::get<HostCall>(task.command_.action);
  std::size_t& under_way = call.only_polls ? polling_tasks_ : working_tasks_;
  ++under_way;
  if (!call.only_polls) learn(task.clock_.own(), task.clock_.others());
  const auto start = call.only_polls ? run_on_own_thread : run_host_function;
  start({call.function, [this, &task, &under_way] {
           --under_way;
           // It may have waited for any other thread.
           task.clock_.add(knowledge_.view());
           complete(task, TaskError::none);
           if (!is_own_job_awaited()) advance();
         }});
}

void Executor::leave_queue(Task& task) {
  Queue* queue = std::exchange(task.queue_, nullptr);
  if (task.error_ != TaskError::none) queue->has_failed_task_ = true;
  add_and_prune(queue->finished_, Ref<Task>(&task), queue->finished_after_pruning_,
                [](const Ref<Task>& other) -> const Stamp& { return other->clock_.own(); });
  queue->unfinished_.erase(task.position_);
  if (queue->unfinished_.empty()) busy_queues_.erase(place_among_busy(queue->identity().id));
  queue->remove_use();
}

void Executor::complete(Task& task, TaskError error) {
  const Ref<Task> keep = &task;
  ++finished_;
  fruitless_polls_ = 0;
  task.error_ = error;
  task.timestamps_.ended = read_clock();
  if (is_tracing()) trace_task(task);
  set_progress(task, Progress::finished);
  release_hold(task);

  task.needs_ = Tasks();
  for (const auto& [dependent, inherits_failure] : std::exchange(task.dependents_, {})) {
    if (dependent->is_finished()) continue;
    if (!dependent->activity_) {
      open_gate_after(*dependent, task);
      continue;
    }
    if (inherits_failure && error != TaskError::none) dependent->error_ = TaskError::dependency;
    if (--dependent->unfinished_needs_ == 0) make_ready(*dependent);
  }
  task.command_.for_each_object([](Object& object) { object.remove_use(); });
  // An assignment would cost three times as much.
  std::destroy_at(&task.command_);
  ::new (&task.command_) Command;
  if (task.queue_) leave_queue(task);
  announce_progress();
}

}  // namespace gpumock::core
