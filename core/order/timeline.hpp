// The happens-before order of tasks, and the checks that depend on it. The timeline runs no
// command: it is told when a task starts and finishes, what the task touched, and what the host has
// waited for.
#pragma once

#include "core/order/footprint.hpp"
#include "core/order/queue.hpp"

namespace gpumock::core {

class Timeline {
 public:
  // `activity` says what the task is, and where it was recorded if that is not the current call.
  Ref<Task> add(Queue& queue, Ref<Activity> activity, std::unique_ptr<Pending> added,
                std::span<const Ref<Task>> waits_for, Ordering ordering);
  // The task must be ready. Gives it a clock, and checks it against the stream-ordered allocation
  // and free of each object that it uses.
  void start(Task& task);
  void finish(Task& task, TaskError error, const Footprint& footprint = {});

  // For something that nothing is yet due to signal, such as a user event. A deadlock report names
  // `subject`.
  static Ref<Task> add_gate(const Object* subject, std::unique_ptr<Pending> pending);
  void open_gate(Task& gate, TaskError error);
  // The gate opens when `cause` finishes, unless something else has opened it by then.
  void open_gate_after(Task& gate, Task& cause);

  // Returns the first of the queue's unfinished tasks that had not been flushed.
  TaskList::const_iterator flush(Queue& queue) const;
  // Call this when a wait is about to block, after the flushes that the wait itself implies.
  static void begin_wait(Task& task);

  // Call this whenever a wait, a query or a callback tells the application that the task has
  // finished. Omitting it causes false races. It does nothing for an unfinished task.
  static void learn(const Task& task);
  // The same for the commands that have used the object, as when its destructor callback runs.
  static void learn_users_of(const Object& object);

  // Whether `task`, which has not started, is ordered after `earlier`. The search is bounded, so a
  // long path may give a false no.
  static bool surely_follows(const Task& task, const Task& earlier);
  // At exit, when commands may no longer run: checks the tasks that are free to start for races.
  void check_unrun_tasks(Footprint (*footprint_of)(const Task&));
  // Between tests, and after a fork: no later command is checked against an earlier one.
  static void forget_past();

  // Oldest first, and without the gates.
  const TaskList& unfinished_tasks() const { return unfinished_; }
  std::uint64_t last_sequence() const { return last_sequence_; }
  // Changes whenever a task is added or finishes.
  std::uint64_t changes() const { return last_sequence_ + finished_; }

 private:
  static void add_need(Task& task, Task& needed, bool inherits_failure);
  static void add_queue_order(Task& task, Queue& queue, Ordering ordering);
  static void name_subject(Pending& gate);
  static void release_hold(Task& task);
  static void leave_queue(Task& task, const Pending& pending);
  void follow_host(Task& task);
  void note_signal(const Task& task);
  void update_horizon() const;

  TaskList unfinished_;
  std::uint64_t last_sequence_ = 0;
  std::uint64_t finished_ = 0;
  // Through a gate or a host function, a task can follow a later host time than its submission's.
  HostTime last_signal_ = 0;
};

Timeline& timeline();

}  // namespace gpumock::core
