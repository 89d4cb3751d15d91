// Knows what is ordered before what, and runs the checks that stand on that. It runs no command:
// it is told when a task starts and finishes, what the task touched, and what the host has learnt.
#pragma once

#include "core/order/footprint.hpp"
#include "core/order/queue.hpp"

namespace gpumock::core {

class Timeline {
 public:
  // `activity` says what the task is, and where it was recorded if that is not the current call.
  Ref<Task> add(Queue& queue, Ref<Activity> activity, std::unique_ptr<Pending> added,
                std::span<const Ref<Task>> waits_for, Ordering ordering);
  // For a task that is ready. It gets its clock, and is checked against the lives of its objects.
  void start(Task& task);
  void finish(Task& task, TaskError error, const Footprint& footprint = {});

  // For what nobody has promised to signal yet. A deadlock's report names the subject.
  static Ref<Task> add_gate(const Object* subject, std::unique_ptr<Pending> pending);
  void open_gate(Task& gate, TaskError error);
  // The gate opens when `cause` finishes, unless something else has opened it by then.
  void open_gate_after(Task& gate, Task& cause);

  // Returns the first of the queue's unfinished tasks that had not been flushed.
  TaskList::const_iterator flush(Queue& queue) const;
  // For a wait that has flushed what it flushes, and is about to block.
  static void begin_wait(Task& task);

  // Call this whenever a wait, a query or a callback tells the application that the task has
  // finished. Omitting it causes false races. It does nothing for a task that has not.
  static void learn(const Task& task);
  // The same for the commands that have used the object, as when its destructor callback runs.
  static void learn_users_of(const Object& object);

  // For a task that has not started. It may say no where the way between them is long.
  static bool surely_follows(const Task& task, const Task& earlier);
  // At exit, where nothing may run: checks the order of the tasks that could.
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
