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

  // As the timeline's, for a gate that commands of the fakes wait for.
  static Ref<Task> make_gate(const Object* subject = nullptr);
  void open_gate_after(Task& gate, Task& cause);

  // Each of these returns whether the tasks have finished, and if so, the host now knows it. The
  // first three return false only after they have reported a deadlock.
  bool wait(std::span<const Ref<Task>> tasks);
  bool finish(Queue& queue) { return wait(queue.unknown_tasks()); }
  bool wait_for_users_of(const Object& object);
  bool wait_for(std::span<const Ref<Task>> tasks, std::chrono::nanoseconds limit);
  // The application asks whether they have all finished. If it keeps asking, they run.
  bool poll(std::span<const Ref<Task>> tasks);
  // The same for a call that is there only to ask, and whose answer a program might ignore. Like a
  // GPU, this says no at first.
  bool query(std::span<const Ref<Task>> tasks);
  // The host was caught polling a word that they write.
  void see_to_polled(std::span<const Ref<Task>> tasks);

  // Calls `notify` under the lock once the task has got that far, or has failed.
  void watch(Task& task, Progress progress, std::function<void()> notify);
  // For a callback that tells the host of a task which has finished. Like a GPU, this takes its
  // time unless the host waits. `start` runs under the lock, after any that came before.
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
  // The same for what has been late for long enough.
  void on_alarm();
  // Runs the oldest task that is free to start, whatever the schedule.
  bool step();
  // Runs every task that is free to start, and those that this frees.
  void run_all();
  void run_while_host_is_idle();
  // The same at the end of a test, whose frames are gone: host memory and functions are left alone.
  void settle();
  // At exit, where nothing may run: checks the order of the tasks that could.
  static void check_unrun_tasks();
  // Between tests, and after a fork: no later command is checked against an earlier one.
  static void forget_past();
  // In a forked child, where they do not exist.
  void forget_attending_threads();

  // Those that some thread is seeing to, and those that only watch a word of memory.
  std::size_t busy_tasks() const { return working_tasks_ + left_to_attendants_.size(); }
  std::size_t polling_tasks() const { return polling_tasks_; }
  // At a standstill: each kernel that goes round in a circle will soon end, as a deadlock. Returns
  // whether there is any.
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

  // What starts late.
  struct Late {
    Ref<Task> task;
    SiteId site = no_site;
    std::optional<Deadline> due;  // from when its call returns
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
  std::uint64_t fruitless_polls_ = 0;    // of any tasks, since one last ran
  std::uint64_t fruitless_queries_ = 0;  // since one last said yes
  std::chrono::milliseconds last_finish_{};
  std::mt19937_64 random_;

  // Oldest first.
  std::vector<Late> late_tasks_;
  std::deque<Late> late_callbacks_;
  std::set<SiteId> awaited_sites_;  // where the host has waited, unseen, for what started late

  std::size_t working_tasks_ = 0;
  std::size_t polling_tasks_ = 0;
  std::size_t stuck_kernels_ = 0;  // of those
  std::uint64_t deadlock_verdicts_ = 0;
  std::vector<Execution*> running_in_callers_;
  std::vector<Execution*> inherited_runs_;  // the same, in a parent process
  // Threads that run a kernel or wait for a worker, and will then go on to run what is ready.
  std::size_t attendants_ = 0;
  std::vector<Execution*> left_to_attendants_;
  std::size_t bytes_moved_under_lock_ = 0;
  bool settling_ = false;
};

Executor& executor();

// How long a driver takes over what the host does not wait for.
inline constexpr std::chrono::milliseconds late_start_delay{50};

}  // namespace gpumock::core
