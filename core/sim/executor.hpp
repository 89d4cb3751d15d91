// Decides when commands run. Every function needs the machine's lock. Those that run commands or
// wait release it meanwhile, so their callers must keep a Ref to whatever they use afterwards.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <span>

#include "core/order/host_knowledge.hpp"
#include "core/order/task.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/support/block_map.hpp"

namespace gpumock::core {

// How a command is ordered on an out-of-order queue. On an in-order one, both always hold.
struct Ordering {
  bool after_earlier = false;
  bool before_later = false;
  bool detached = false;         // a graph's node: only what it waits for orders it, on any queue
  bool inherits_failure = true;  // from what it waits for
};

class Executor {
 public:
  // Runs nothing: the entry point's boundary does that, when the call is over.
  Ref<Task> submit(Queue& queue, Command&& command, std::span<const Ref<Task>> waits_for = {},
                   Ordering ordering = {});
  // For what nobody has promised to signal yet. A deadlock's report names the subject.
  Ref<Task> make_gate(const Object* subject = nullptr);
  void open_gate(Task& gate, TaskError error);
  // The gate opens when `cause` finishes, unless something else has opened it by then.
  void open_gate_after(Task& gate, Task& cause);

  void flush(Queue& queue);

  // Each of these returns whether the tasks have finished, and if so, the host now knows it. The
  // first three return false only after they have reported a deadlock.
  bool wait(std::span<const Ref<Task>> tasks);
  bool finish(Queue& queue);
  bool wait_for_users_of(const Object& object);
  bool wait_for(std::span<const Ref<Task>> tasks, std::chrono::nanoseconds limit);
  // The application asks how far a task is. If it keeps asking, the task runs.
  bool poll(Task& task);
  // The application has been told in some other way that the task has finished, if it has.
  void learn(const Task& task);
  // The same for the commands that have used the object, as when its destructor callback runs.
  void learn_users_of(const Object& object);
  static bool is_known(const Task& task);
  // What must finish for the host to know that the queue is idle.
  static Tasks unknown_tasks(const Queue& queue);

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
  void check_unrun_tasks();
  // Between tests, and after a fork: no later command is checked against an earlier one.
  void forget_past();
  std::size_t unfinished_after(std::uint64_t sequence) const;
  // Oldest first.
  std::vector<Task*> unfinished_tasks() const;
  // Those under way on some thread, doing work or only watching a word of memory.
  std::size_t working_tasks() const { return working_tasks_; }
  std::size_t polling_tasks() const { return polling_tasks_; }

  std::uint64_t last_sequence() const { return last_sequence_; }
  // Changes whenever a task is submitted or finishes.
  std::uint64_t activity() const { return last_sequence_ + finished_; }
  bool has_deferred_work() const { return !deferred_.empty(); }
  std::uint64_t read_clock();
  void reseed(std::uint64_t seed) { random_.seed(seed); }

 private:
  using ReadyTasks = BlockMap<std::uint64_t, Task*>;

  static void add_need(Task& task, Task& needed, bool inherits_failure);
  static void add_queue_order(Task& task, Queue& queue, Ordering ordering);
  static void name_subject(Task& gate);
  static void release_hold(Task& task);
  std::vector<Queue*>::iterator place_among_busy(std::uint64_t queue_id);
  void run_what_is_wanted();
  void start_clock(Task& task);
  void start_waiting(std::span<const Ref<Task>> tasks);
  void learn(const Stamp& own, Frontier* others);
  void make_ready(Task& task);
  void want(Task& task);
  void want_unless_manual(Task& task);
  void set_progress(Task& task, Progress progress);
  Task& take(ReadyTasks& ready);
  void run(Task& task);
  void start_host_call(Task& task);
  void complete(Task& task, TaskError error);
  void leave_queue(Task& task);

  // Tasks that are free to start, by sequence.
  ReadyTasks wanted_;
  ReadyTasks deferred_;
  std::vector<Queue*> busy_queues_;  // by id
  std::vector<Task*> to_want_;       // want()'s work list, kept for its capacity
  std::uint64_t last_sequence_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t fruitless_polls_ = 0;  // of any tasks, since one last finished
  // A real clock has run since boot, and programs take a time that rounds to zero for a missing
  // one.
  std::uint64_t clock_ = 1'000'000'000;
  std::size_t awaited_retirements_ = 0;
  std::size_t working_tasks_ = 0;
  std::size_t polling_tasks_ = 0;
  HostKnowledge knowledge_;
  bool settling_ = false;
  std::mt19937_64 random_;
};

Executor& executor();

}  // namespace gpumock::core
