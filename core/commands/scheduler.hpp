// Decides when commands run. Every function needs the machine's lock. Those that run commands or
// wait release it meanwhile, so their callers must keep a Ref to whatever they use afterwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <span>

#include "core/commands/task.hpp"

namespace gpumock::core {

// How a command is ordered on an out-of-order queue. On an in-order one, both always hold.
struct Ordering {
  bool after_earlier = false;
  bool before_later = false;
  bool detached = false;         // a graph's node: only what it waits for orders it, on any queue
  bool inherits_failure = true;  // from what it waits for
};

class Scheduler {
 public:
  // Runs nothing: the entry point's boundary does that, when the call is over.
  Ref<Task> submit(Queue& queue, Command command, std::span<const Ref<Task>> waits_for = {},
                   Ordering ordering = {});
  Ref<Task> make_gate();
  void open_gate(Task& gate, TaskError error);

  void flush(Queue& queue);
  void wait(std::span<const Ref<Task>> tasks);
  void finish(Queue& queue);
  // The application asks how far a task is. If it keeps asking, the task runs.
  void poll(Task& task);
  // Calls `notify` under the lock once the task has got that far, or has failed.
  void watch(Task& task, Progress progress, std::function<void()> notify);
  // While a callback waits for some object's commands, all flushed work counts as wanted.
  void begin_awaiting_retirement();
  void end_awaiting_retirement() { --awaited_retirements_; }

  // Runs what the schedule wants now.
  void advance();
  // Runs the oldest task that is free to start, whatever the schedule.
  bool step();
  // Runs every task that is free to start, and those that this frees.
  void run_all();
  // The same at the end of a test, whose frames are gone: host memory and functions are left alone.
  void settle();
  std::size_t unfinished_after(std::uint64_t sequence) const;

  std::uint64_t last_sequence() const { return last_sequence_; }
  // Changes whenever a task is submitted or finishes.
  std::uint64_t activity() const { return last_sequence_ + finished_; }
  bool has_deferred_work() const { return !deferred_.empty(); }
  std::uint64_t read_clock();
  void reseed(std::uint64_t seed) { random_.seed(seed); }

 private:
  using ReadyTasks = std::map<std::uint64_t, Task*>;

  static void add_need(Task& task, Task& needed, bool inherits_failure);
  static void add_queue_order(Task& task, Queue& queue, Ordering ordering);
  void make_ready(Task& task);
  void want(Task& task);
  void want_unless_manual(Task& task);
  void set_progress(Task& task, Progress progress);
  Task& take(ReadyTasks& ready);
  void run(Task& task);
  void start_host_call(Task& task);
  void complete(Task& task, TaskError error);
  template <typename Condition>
  void block_until(Condition condition);

  // Tasks that are free to start, by sequence.
  ReadyTasks wanted_;
  ReadyTasks deferred_;
  std::map<std::uint64_t, Queue*> busy_queues_;  // by id
  std::uint64_t last_sequence_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t clock_ = 0;
  std::size_t awaited_retirements_ = 0;
  bool settling_ = false;
  std::mt19937_64 random_;
};

Scheduler& scheduler();

}  // namespace gpumock::core
