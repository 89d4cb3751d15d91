// The part of the executor that delays whatever tells the host of progress without an API call:
// host functions, callbacks, and words that it may poll. A host that really waits for one of these
// just waits a little longer. A host that carries on has not waited, and is checked accordingly.
#include <algorithm>
#include <cstdlib>

#include "core/config/options.hpp"
#include "core/sim/execution.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/host_pages.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_late_starts = 64;

bool may_start_late() { return options().schedule != Schedule::manual && may_start_threads(); }

// Before the statics that exist now are destroyed, since a callback may use them.
void finish_late_work_at_exit(void (*finish)()) {
  [[maybe_unused]] static const int once = std::atexit(finish);
}

}  // namespace

void Executor::put_off_if_telling(Execution& execution) {
  Task& task = execution.task();
  const Command& command = execution.command;
  const auto follows_work = [&] {
    return std::ranges::any_of(task.needs(), [](const Ref<Task>& need) {
      return need->stands_for_work && !need->is_known();
    });
  };
  if (std::holds_alternative<Marker>(command.action)) {
    task.stands_for_work = !command.also_uses.empty() || follows_work();
    return;
  }
  const auto* call = std::get_if<HostCall>(&command.action);
  const bool tells =
      call ? !call->only_polls && follows_work() : word_written_for_host(command) != nullptr;
  if (!tells || !may_start_late()) return;
  // A program that really waits for such a signal pays for the delay only once at each call site.
  if (awaited_sites_.contains(command.origin)) return want(task);
  std::erase_if(late_tasks_, [](const Late& late) { return late.task->is_finished(); });
  if (late_tasks_.size() == max_late_starts) {
    want(*late_tasks_.front().task);
    late_tasks_.erase(late_tasks_.begin());
  }
  execution.is_late = true;
  deferred_.erase(execution.sequence());
  late_tasks_.push_back({&task, command.origin});
}

void Executor::call_back_late(Task& task, SiteId site, std::function<void()> start) {
  const bool tells = task.is_finished() && task.stands_for_work && !task.is_known() &&
                     may_start_late() && !awaited_sites_.contains(site);
  if (!tells && late_callbacks_.empty()) return start();
  late_callbacks_.push_back({&task, site, std::nullopt, std::move(start)});
  if (!tells) return start_late_callbacks();
  if (late_callbacks_.size() > max_late_starts) start_late_callbacks(1);
}

void Executor::start_late_callbacks(std::size_t count) {
  for (; count > 0 && !late_callbacks_.empty(); --count) {
    const Late late = std::move(late_callbacks_.front());
    late_callbacks_.pop_front();
    late.start();
  }
}

void Executor::start_late_callbacks() { start_late_callbacks(SIZE_MAX); }

void Executor::start_known_callbacks() {
  const auto last_known = std::find_if(late_callbacks_.rbegin(), late_callbacks_.rend(),
                                       [](const Late& late) { return late.task->is_known(); });
  start_late_callbacks(late_callbacks_.rend() - last_known);
}

void Executor::start_late_work() {
  for (const Late& late : std::exchange(late_tasks_, {})) want(*late.task);
  start_late_callbacks();
}

void Executor::attend_to_late_work() {
  std::erase_if(late_tasks_, [](const Late& late) {
    return late.task->is_finished() || !Execution::of(*late.task).is_late;
  });
  start_known_callbacks();
  await_brief_jobs();
  const auto set_due = [](auto& list) {
    if (list.empty() || list.back().due) return;
    const Deadline due = std::chrono::steady_clock::now() + late_start_delay;
    for (Late& late : list) late.due = late.due.value_or(due);
    set_alarm(*list.front().due);
    finish_late_work_at_exit([] {
      const MachineLock lock;
      Executor& self = executor();
      // The memory of a word's copy may be gone by now.
      for (const Late& late : std::exchange(self.late_tasks_, {})) {
        if (!late.task->is_finished() && Execution::of(*late.task).is_host_call())
          self.want(*late.task);
      }
      self.start_late_callbacks();
      self.advance();
    });
  };
  set_due(late_tasks_);
  set_due(late_callbacks_);
}

void Executor::on_alarm() {
  const auto now = std::chrono::steady_clock::now();
  const auto count_due = [&](const auto& list) {
    std::size_t count = 0;
    for (; count < list.size() && list[count].due; ++count) {
      if (*list[count].due > now) {
        set_alarm(*list[count].due);
        break;
      }
      if (!list[count].task->is_known()) awaited_sites_.insert(list[count].site);
    }
    return count;
  };
  const std::size_t due_tasks = count_due(late_tasks_);
  for (const Late& late : std::span(late_tasks_).first(due_tasks)) want(*late.task);
  start_late_callbacks(count_due(late_callbacks_));
  // Otherwise a seed would not repeat the schedule's choices.
  if (due_tasks == 0) return hand_over_to_host();
  advance();
}

}  // namespace gpumock::core
