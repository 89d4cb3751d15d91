// Decides when commands run, and runs them. Functions that run commands or wait release the lock
// meanwhile, so their callers must keep a Ref to whatever they use afterwards.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <vector>

#include "core/order/timeline.hpp"
#include "core/os/lock.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/command.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/support/block_map.hpp"

namespace gpumock::core {

class Execution;
class KernelRunner;
class UnfinishedRun;
struct RunResult;

class Executor {
 public:
  // Runs nothing: the entry point's boundary does that, when the call is over.
  Ref<Task> submit(Queue& queue, Command&& command, std::span<const Ref<Task>> waits_for = {},
                   Ordering ordering = {});
  void flush(Queue& queue);

  // Fakes use these two instead of the timeline's, so that the schedule can run what a gate waits
  // for.
  static Ref<Task> make_gate(const Object* subject = nullptr);
  void open_gate_after(Task& gate, Task& cause);

  // Each of these returns whether the tasks have finished, and if so, records that the host knows
  // it. The first three return false only after they have reported a deadlock.
  bool wait(std::span<const Ref<Task>> tasks);
  bool finish(Queue& queue) { return wait(queue.unknown_tasks()); }
  bool wait_for_users_of(const Object& object);
  bool wait_for(std::span<const Ref<Task>> tasks, std::chrono::nanoseconds limit);
  // The application asks whether they have all finished. If it keeps asking, they run.
  bool poll(std::span<const Ref<Task>> tasks);
  // Like poll(), for a status query whose answer a program might ignore. It answers "not ready" at
  // first, as a GPU would, so that ignoring the answer shows up as a missing wait.
  bool query(std::span<const Ref<Task>> tasks);
  // Runs the tasks and counts them as waited for, since the host is polling a word that they write.
  void see_to_polled(std::span<const Ref<Task>> tasks);

  // Calls `notify` under the lock once the task has got that far, or has failed.
  void watch(Task& task, Progress progress, std::function<void()> notify);
  // For a callback that tells the host that the task has finished. It is delayed, as on a GPU,
  // unless the host waits for the task. `start` runs under the lock, in the order of these calls.
  void call_back_late(Task& task, SiteId site, std::function<void()> start);
  void start_late_callbacks();
  // While a callback waits for some object's commands, all flushed work counts as wanted.
  void begin_awaiting_retirement();
  void end_awaiting_retirement() { --awaited_retirements_; }

  // Runs what the schedule wants now.
  void advance() {
    if (newly_busy_worker || !wanted_.empty() || !deferred_.empty()) run_what_is_wanted();
    if (!current_call()) hand_over_to_host();
  }
  void start_late_work();
  // Like start_late_work(), but only for the work whose delay has run out.
  void on_alarm();
  // Runs the oldest task that is free to start, whatever the schedule.
  bool step();
  // Runs every task that is free to start, and those that this frees.
  void run_all();
  void run_while_host_is_idle();
  // Like run_all(), for the end of a test. The test's locals are gone by then, so commands that
  // touch host memory or call host functions finish without running.
  void settle();
  // At exit, when commands may no longer run: checks the tasks that are free to start for races.
  static void check_unrun_tasks();
  // Between tests, and after a fork: no later command is checked against an earlier one.
  static void forget_past();
  // Call this in a forked child, which has none of the parent's other threads.
  void forget_attending_threads();

  // Busy tasks are being run by some thread, or are about to be. Polling tasks only wait for a word
  // of memory to change.
  std::size_t busy_tasks() const { return working_tasks_ + left_to_attendants_.size(); }
  std::size_t polling_tasks() const { return polling_tasks_; }
  // Call this when nothing else can make progress. Each stuck kernel will then soon end with a
  // deadlock finding. Returns whether there is such a kernel.
  bool give_up_stuck_kernels();
  bool has_deferred_work() const { return !deferred_.empty() || has_late_work(); }
  void reseed(std::uint64_t seed) { random_.seed(seed); }

 private:
  friend class Execution;
  using ReadyTasks = BlockMap<std::uint64_t, Execution*>;

  // Which task runs next.
  void make_ready(Execution& execution);
  void want(Task& task);
  void want_unless_manual(Task& task);
  Execution& take(ReadyTasks& ready);
  void run_what_is_wanted();
  void start_waiting(std::span<const Ref<Task>> tasks);

  bool are_finished(std::span<const Ref<Task>> tasks);
  void hand_over_to_host();

  // Work that is delayed by late_start_delay.
  struct Late {
    Ref<Task> task;
    SiteId site = no_site;
    std::optional<Deadline> due;  // the delay counts from when the call returns
    std::function<void()> start;  // of a callback
  };
  void put_off_if_telling(Execution& execution);
  bool has_late_work() const { return !late_tasks_.empty() || !late_callbacks_.empty(); }
  void start_known_callbacks();
  void start_late_callbacks(std::size_t count);
  void attend_to_late_work();

  // Where it runs.
  static const void* own_thread();
  void run(Execution& execution);
  void run_on_worker(Execution& execution, std::shared_ptr<KernelRunner> runner);
  void run_host_call(Execution& execution);
  static void conclude(Execution& execution, RunResult&& given);
  template <typename Work>
  RunResult run_in_caller(Execution& execution, const Work& work);
  void run_device_code(Execution& execution, const KernelRunner& code);
  void resume_on_own_thread(Execution& execution, std::shared_ptr<UnfinishedRun> rest);
  void skip_inherited_work();
  void stop_attending();
  void take_back_left_tasks();

  // Tasks that are free to start, by sequence.
  ReadyTasks wanted_;
  ReadyTasks deferred_;
  std::vector<Task*> to_want_;  // want()'s work list, kept for its capacity
  std::size_t awaited_retirements_ = 0;
  std::uint64_t fruitless_polls_ = 0;    // polls of any task since a task last ran
  std::uint64_t fruitless_queries_ = 0;  // queries since one last answered "ready"
  std::chrono::milliseconds last_finish_{};
  std::mt19937_64 random_;

  // Oldest first.
  std::vector<Late> late_tasks_;
  std::deque<Late> late_callbacks_;
  std::set<SiteId> awaited_sites_;  // call sites whose delay ran out; not delayed again

  std::size_t working_tasks_ = 0;
  std::size_t polling_tasks_ = 0;
  std::size_t stuck_kernels_ = 0;  // a subset of the polling tasks
  std::uint64_t deadlock_verdicts_ = 0;
  std::vector<Execution*> running_in_callers_;
  std::vector<Execution*> inherited_runs_;  // those that the parent was running at a fork
  // Attendants are threads that run a kernel or wait for a worker, and will then run whatever is
  // ready. Other threads leave long commands to them.
  std::size_t attendants_ = 0;
  std::vector<Execution*> left_to_attendants_;
  std::size_t bytes_moved_under_lock_ = 0;
  bool settling_ = false;
};

Executor& executor();

// The delay of a callback, host function or query answer that the host does not wait for.
inline constexpr std::chrono::milliseconds late_start_delay{50};

}  // namespace gpumock::core
