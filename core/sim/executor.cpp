#include "core/sim/executor.hpp"

#include <algorithm>

#include "core/config/options.hpp"
#include "core/ledger/pools.hpp"
#include "core/order/host_buffers.hpp"
#include "core/sim/device_clock.hpp"
#include "core/sim/device_faults.hpp"
#include "core/sim/execute.hpp"
#include "core/sim/execution.hpp"
#include "core/sim/host_pages.hpp"
#include "core/sim/ipc_memory.hpp"
#include "core/sim/launches.hpp"
#include "core/sim/mapped_commands.hpp"
#include "core/sim/pool_checks.hpp"
#include "core/sim/rivals.hpp"
#include "core/sim/stuck_waits.hpp"
#include "core/sim/unread_errors.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {

Executor& executor() { return immortal<Executor>(); }

Ref<Task> Executor::submit(Queue& queue, Command&& command, std::span<const Ref<Task>> waits_for,
                           Ordering ordering) {
  if (pool_marks != 0) [[unlikely]]
    check_pool_blocks(command);
  if (awaits_result_of_rejected_launch) [[unlikely]]
    check_for_missing_result(command);
  const bool can_run = !has_reserved_addresses() || bind_to_mappings(command);
  const bool is_shared = SharedPages::were_used() && check_shared_memory(command);
  auto added = std::make_unique<Execution>(std::move(command));
  Execution& execution = *added;
  execution.submitting_thread = own_thread();
  execution.is_doomed = is_chosen_to_fail(execution.command) || !can_run;
  Ref<Task> task =
      timeline().add(queue, execution.describe(ordering), std::move(added), waits_for, ordering);
  execution.timestamps().queued = read_device_clock();
  put_off_if_telling(execution);
  if (is_shared) want_unless_manual(*task);
  if (options().schedule != Schedule::eager || !late_tasks_.empty()) {
    // Only running it tells which pages the host must leave alone.
    const auto* launch = std::get_if<Launch>(&execution.command.action);
    if (launch && is_given_fenced_memory(*launch) && runner_for(*launch)) want_unless_manual(*task);
  }
  if (options().schedule != Schedule::eager) {
    for (const Ref<Task>& kernel : find_rival_kernels(*task, execution.command))
      want_unless_manual(*kernel);
  }
  return task;
}

void Executor::flush(Queue& queue) {
  for (auto at = timeline().flush(queue); at != queue.unfinished_tasks().end(); ++at) {
    Task& task = **at;
    Execution& execution = Execution::of(task);
    if (task.progress() == Progress::queued) execution.set_progress(Progress::submitted);
    const bool leads_to_callback = execution.is_watched() || awaited_retirements_ > 0 ||
                                   (execution.is_host_call() && !execution.is_late);
    if (leads_to_callback) want_unless_manual(task);
  }
}

Ref<Task> Executor::make_gate(const Object* subject) {
  return Timeline::add_gate(subject, std::make_unique<Execution>());
}

void Executor::open_gate_after(Task& gate, Task& cause) {
  timeline().open_gate_after(gate, cause);
  if (!gate.is_finished() && Execution::of(gate).is_wanted) want(cause);
}

void Executor::watch(Task& task, Progress progress, std::function<void()> notify) {
  // It must not then be said to be only submitted.
  if (progress == Progress::running) task.polls = UINT8_MAX;
  if (task.progress() >= progress) return notify();
  Execution::of(task).watch(progress, std::move(notify));
  if (task.progress() != Progress::queued) want_unless_manual(task);
}

void Executor::begin_awaiting_retirement() {
  if (awaited_retirements_++ > 0) return;
  for (const Ref<Task>& task : timeline().unfinished_tasks()) {
    if (task->progress() != Progress::queued) want_unless_manual(*task);
  }
}

void Executor::make_ready(Execution& execution) {
  if (execution.is_late) return;
  (execution.is_wanted ? wanted_ : deferred_).emplace(execution.sequence(), &execution);
}

void Executor::want(Task& task) {
  // Not recursive: a chain of commands can be far deeper than the stack.
  for (to_want_.push_back(&task); !to_want_.empty();) {
    Task& next = *to_want_.back();
    to_want_.pop_back();
    if (next.is_finished()) continue;
    Execution& execution = Execution::of(next);
    if (std::exchange(execution.is_wanted, true)) continue;
    const bool was_late = std::exchange(execution.is_late, false);
    if (next.activity() && execution.is_ready() &&
        (was_late || deferred_.erase(execution.sequence()) != 0))
      make_ready(execution);
    for (const Ref<Task>& needed : next.needs()) to_want_.push_back(needed.get());
  }
}

void Executor::want_unless_manual(Task& task) {
  if (options().schedule != Schedule::manual) want(task);
}

Execution& Executor::take(ReadyTasks& ready) {
  auto chosen = ready.begin();
  const auto newest = ready.size() == 1 ? chosen : std::prev(ready.end());
  if (options().schedule == Schedule::lazy) {
    // Unordered commands then run in reverse, which shows up a missing dependency.
    chosen = newest;
  } else if (options().schedule == Schedule::random) {
    chosen = ready.lower_bound(chosen->first + random_() % (newest->first - chosen->first + 1));
  }
  Execution& execution = *chosen->second;
  ready.erase(chosen);
  return execution;
}

void Executor::run_what_is_wanted() {
  bytes_moved_under_lock_ = 0;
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
  Execution& execution = *ready.extract(ready.begin()).mapped();
  const Ref<Task> task = &execution.task();
  execution.is_wanted = true;
  run(execution);
  advance();
  await_unless_stuck({&task, 1});
  // The test has watched it finish.
  Timeline::learn(*task);
  grant_callbacks_grace();
  return true;
}

void Executor::hand_over_to_host() {
  if (has_late_work()) attend_to_late_work();
  if (host_buffers().has_large_sources()) host_buffers().digest_large_sources();
  if (host_pages().has_pages_to_close()) host_pages().close_pages();
}

void Executor::run_all() {
  start_late_work();
  while (!wanted_.empty() || !deferred_.empty()) run(take(wanted_.empty() ? deferred_ : wanted_));
}

void Executor::run_while_host_is_idle() {
  run_all();
  // A GPU would have finished long ago.
  last_finish_ = {};
  hand_over_to_host();
}

void Executor::settle() {
  settling_ = true;
  run_all();
  settling_ = false;
}

void Executor::check_unrun_tasks() {
  timeline().check_unrun_tasks(
      [](const Task& task) { return foreseen_footprint(Execution::of(task).command); });
}

void Executor::forget_past() {
  host_pages().forget_all();
  Timeline::forget_past();
  forget_rivals();
  executor().awaited_sites_.clear();
}

}  // namespace gpumock::core
