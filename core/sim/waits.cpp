// The part of the executor through which the host waits for tasks, and so comes to know of them.
#include <algorithm>

#include "core/order/deadlock.hpp"
#include "core/order/in_use.hpp"
#include "core/os/lock.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/execute.hpp"
#include "core/sim/execution.hpp"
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
  skip_inherited_work();
  for (const Ref<Task>& task : tasks) {
    Queue* queue = task->activity() ? task->activity()->queue->queue : nullptr;
    if (queue) flush(*queue);
  }
  for (const Ref<Task>& task : tasks) {
    Timeline::begin_wait(*task);
    want(*task);
  }
  advance();
}

bool Executor::wait(std::span<const Ref<Task>> tasks) {
  start_waiting(tasks);
  std::span<const Ref<Task>> left = tasks;
  const bool finished =
      drop_finished(left) || await_unless_stuck([&] { return drop_finished(left); });
  if (!finished) report_deadlock(*left.front(), has_other_threads());
  for (const Ref<Task>& task : tasks) {
    Timeline::learn(*task);
    // A blocking transfer has failed as far as its caller knows, who may now free the memory.
    if (!task->is_finished() && task->activity() && task->activity()->submitted == current_site() &&
        reaches_into_host(Execution::of(*task).command)) {
      Execution::of(*task).is_doomed = true;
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

bool Executor::wait_for_users_of(const Object& object) {
  if (!object.attachment) return true;
  if (!wait(unfinished_users_of(object))) return false;
  Timeline::learn_users_of(object);
  return true;
}

bool Executor::poll(Task& task) {
  skip_inherited_work();
  if (!task.is_finished() && Execution::of(task).polls < polls_before_progress)
    ++Execution::of(task).polls;
  // A loop may poll a new marker each time, and its enqueues also keep the idle timer off.
  if (!task.is_finished() && (Execution::of(task).polls == polls_before_progress ||
                              ++fruitless_polls_ >= most_fruitless_polls)) {
    want_unless_manual(task);
    advance();
  }
  Timeline::learn(task);
  return task.is_finished();
}

}  // namespace gpumock::core
