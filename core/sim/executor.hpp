// Decides when commands run, and runs them. Functions that run commands or wait release the lock
// meanwhile, so their callers must keep a Ref to whatever they use afterwards.
#pragma once

#include <chrono>
#include <functional>
#include <random>
#include <span>
#include <vector>

#include "core/order/timeline.hpp"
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
  // The application asks how far a task is. If it keeps asking, the task runs.
  bool poll(Task& task);

  // Calls `notify` under the lock once the task has got that far, or has failed.
  void watch(Task& task, Progress progress, std::function<void()> notify);
  // While a callback waits for some object's commands, all flushed work counts as wanted.
  void begin_awaiting_retirement();
  void end_awaiting_retirement() { --awaited_retirements_; }

  // Runs what the schedule wants now.
  void advance() {
    if (newly_busy_worker || !wanted_.empty() || !deferred_.empty()) run_what_is_wanted();
  }
  // Runs the oldest task that is free to start, whatever the schedule.
  bool step();
  // Runs every task that is free to start, and those that this frees.
  void run_all();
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
  bool has_deferred_work() const { return !deferred_.empty(); }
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
  std::uint64_t fruitless_polls_ = 0;  // of any tasks, since one last ran
  std::mt19937_64 random_;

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

}  // namespace gpumock::core
