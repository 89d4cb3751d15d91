// The part of the executor through which the host waits for tasks, and so comes to know of them.
#include <algorithm>

#include "core/config/options.hpp"
#include "core/order/deadlock.hpp"
#include "core/order/host_buffers.hpp"
#include "core/order/in_use.hpp"
#include "core/os/lock.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/device_clock.hpp"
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

void learn_all(std::span<const Ref<Task>> tasks) {
  if (host_buffers().has_large_sources()) host_buffers().verify_large_sources(tasks);
  for (const Ref<Task>& task : tasks) Timeline::learn(*task);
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
  const Task* stuck = drop_finished(left) ? nullptr : await_unless_stuck(left);
  if (stuck) report_deadlock(*stuck, has_other_threads());
  learn_all(tasks);
  for (const Ref<Task>& task : tasks) {
    // A blocking transfer has failed as far as its caller knows, who may now free the memory.
    if (!task->is_finished() && task->activity() && task->activity()->submitted == current_site() &&
        reaches_into_host(Execution::of(*task).command)) {
      Execution::of(*task).is_doomed = true;
    }
  }
  if (!late_callbacks_.empty()) start_known_callbacks();
  grant_callbacks_grace();
  return !stuck;
}

bool Executor::wait_for(std::span<const Ref<Task>> tasks, std::chrono::nanoseconds limit) {
  if (limit < std::chrono::nanoseconds{} || limit > longest_time_out) return wait(tasks);
  if (limit == std::chrono::nanoseconds{}) return query(tasks);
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

bool Executor::are_finished(std::span<const Ref<Task>> tasks) {
  skip_inherited_work();
  for (const Ref<Task>& task : tasks) {
    if (task->polls < polls_before_progress) ++task->polls;
    // A loop may poll a new marker each time, and its enqueues also keep the idle timer off.
    if (!task->is_finished() &&
        (task->polls >= polls_before_progress || ++fruitless_polls_ >= most_fruitless_polls)) {
      want_unless_manual(*task);
      advance();
    }
  }
  return drop_finished(tasks);
}

// The answer is about all of them, so the host learns nothing of those that finish early.
bool Executor::poll(std::span<const Ref<Task>> tasks) {
  if (!are_finished(tasks)) return false;
  learn_all(tasks);
  return true;
}

bool Executor::query(std::span<const Ref<Task>> tasks) {
  ++fruitless_queries_;
  if (!are_finished(tasks)) return false;
  const bool is_early = std::ranges::any_of(tasks, [](const Ref<Task>& task) {
    return task->polls < polls_before_progress && task->stands_for_work && !task->is_known() &&
           task->error() == TaskError::none;
  });
  // A program that has paused may count on the work being over.
  if (is_early && options().schedule != Schedule::manual &&
      coarse_now() - last_finish_ < late_start_delay && fruitless_queries_ < most_fruitless_polls)
    return false;
  fruitless_queries_ = 0;
  learn_all(tasks);
  return true;
}

void Executor::see_to_polled(std::span<const Ref<Task>> tasks) {
  for (const Ref<Task>& task : tasks) want_unless_manual(*task);
  run_what_is_wanted();
  learn_all(tasks);
}

}  // namespace gpumock::core
