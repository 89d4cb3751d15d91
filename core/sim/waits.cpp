// The part of the scheduler through which the host waits for tasks, and so comes to know of them.
#include <algorithm>

#include "core/order/host_buffers.hpp"
#include "core/order/in_use.hpp"
#include "core/os/lock.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/execute.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/stuck_waits.hpp"

namespace gpumock::core {
namespace {

// So that code which handles "not finished yet" runs at least twice.
constexpr std::uint8_t polls_before_progress = 3;
// Callers write "for ever" as a huge number.
constexpr std::chrono::hours longest_time_out{24};
constexpr std::uint64_t most_fruitless_polls = 100;

// Drops those at the front that have finished, and returns whether all have.
bool drop_finished(std::span<const Ref<Task>>& tasks) {
  while (!tasks.empty() && tasks.front()->is_finished()) tasks = tasks.subspan(1);
  return tasks.empty();
}

}  // namespace

void Executor::start_waiting(std::span<const Ref<Task>> tasks) {
  skip_inherited_jobs();
  for (const Ref<Task>& task : tasks) {
    if (!task->activity_) continue;
    QueueRecord& queue = *task->activity_->queue;
    const auto busy = place_among_busy(queue.identity.id);
    if (busy != busy_queues_.end() && (*busy)->record_.get() == &queue) flush(**busy);
    queue.flushed_through = last_sequence_;
  }
  for (const Ref<Task>& task : tasks) {
    task->unflushed_.report();
    if (!task->is_finished()) name_subject(*task);
    want(*task);
  }
  advance();
}

bool Executor::wait(std::span<const Ref<Task>> tasks) {
  start_waiting(tasks);
  std::span<const Ref<Task>> left = tasks;
  const bool finished =
      drop_finished(left) || await_unless_stuck([&] { return drop_finished(left); });
  if (!finished) report_deadlock(*left.front());
  for (const Ref<Task>& task : tasks) {
    learn(*task);
    // A blocking transfer has failed as far as its caller knows, who may now free the memory.
    if (!task->is_finished() && task->activity_ && task->activity_->submitted == current_site() &&
        reaches_into_host(task->command_)) {
      task->is_doomed_ = true;
    }
  }
  grant_callbacks_grace();
  return finished;
}

bool Executor::wait_for(std::span<const Ref<Task>> tasks, std::chrono::nanoseconds limit) {
  if (limit < std::chrono::nanoseconds{} || limit > longest_time_out) return wait(tasks);
  if (limit == std::chrono::nanoseconds{}) {
    bool finished = true;
    for (const Ref<Task>& task : tasks) finished = poll(*task) && finished;
    return finished;
  }
  const Deadline deadline = std::chrono::steady_clock::now() + limit;
  start_waiting(tasks);
  std::span<const Ref<Task>> left = tasks;
  while (!drop_finished(left) && await_progress_until(deadline)) advance();
  return drop_finished(left) && wait(tasks);
}

Tasks Executor::unknown_tasks(const Queue& queue) {
  // The newest comes first, so that a deadlock's report begins where the wait does.
  Tasks tasks(queue.unfinished_.rbegin(), queue.unfinished_.rend());
  for (const Ref<Task>& task : queue.finished_) {
    if (!is_known(*task)) tasks.push_back(task);
  }
  return tasks;
}

bool Executor::finish(Queue& queue) { return wait(unknown_tasks(queue)); }

bool Executor::wait_for_users_of(const Object& object) {
  if (!object.usage_if_any()) return true;
  if (!wait(unfinished_users_of(object))) return false;
  learn_users_of(object);
  return true;
}

bool Executor::poll(Task& task) {
  skip_inherited_jobs();
  if (!task.is_finished() && task.polls_ < polls_before_progress) ++task.polls_;
  // A loop may poll a new marker each time, and its enqueues also keep the idle timer off.
  if (!task.is_finished() &&
      (task.polls_ == polls_before_progress || ++fruitless_polls_ >= most_fruitless_polls)) {
    want_unless_manual(task);
    advance();
  }
  learn(task);
  return task.is_finished();
}

bool Executor::is_known(const Task& task) {
  return task.is_finished() && task.clock_.own().is_known();
}

void Executor::learn(const Task& task) {
  if (task.is_finished()) learn(task.clock_.own(), task.clock_.others());
}

void Executor::learn_users_of(const Object& object) {
  const Usage* usage = object.usage_if_any();
  if (!usage) return;
  for (const Ref<Activity>& user : usage->started.all()) learn(user->stamp, user->earlier.get());
}

void Executor::learn(const Stamp& own, Frontier* others) {
  if (own.is_known()) return;
  knowledge_.learn(own, others);
  if (busy_queues_.empty()) return knowledge_.settle_all();
  std::uint64_t oldest = last_sequence_;
  for (const Queue* queue : busy_queues_) {
    oldest = std::min(oldest, queue->unfinished_.front()->sequence_);
  }
  knowledge_.settle_before(oldest, last_sequence_);
}

void Executor::forget_past() {
  settle_all_stamps();
  knowledge_.settle_all();
  host_buffers().forget_all();
}

}  // namespace gpumock::core
