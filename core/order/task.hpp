// A task is one run of a command on a queue, or a gate that the application opens by hand.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <vector>

#include "core/ledger/object.hpp"
#include "core/order/activity.hpp"
#include "core/order/flushes.hpp"
#include "core/report/trace.hpp"
#include "core/sim/command.hpp"

namespace gpumock::core {

class Queue;
class Task;

using Tasks = BlockVector<Ref<Task>>;
using TaskList = std::list<Ref<Task>, BlockAllocator<Ref<Task>>>;

enum class Progress : std::uint8_t { queued, submitted, running, finished };

enum class TaskError : std::uint8_t {
  none,
  dependency,  // something that it waited for failed
  execution,
};

// Device time is virtual: it passes only as commands run, so it is the same in every run.
struct Timestamps {
  std::uint64_t queued = 0;
  std::uint64_t submitted = 0;
  std::uint64_t started = 0;
  std::uint64_t ended = 0;
};

// What is public is for the fakes to read. The scheduler alone changes a task.
class Task : public RefCounted {
 public:
  Progress progress() const { return progress_; }
  bool is_finished() const { return progress_ == Progress::finished; }
  TaskError error() const { return error_; }
  const Timestamps& timestamps() const { return timestamps_; }
  // Null for a gate.
  const Activity* activity() const { return activity_.get(); }
  // What a gate stands for; null if that is not known.
  const Identity* subject() const { return subject_.get(); }
  // These three are empty once it has finished.
  const Command& command() const { return command_; }
  Queue* queue() const { return queue_; }
  const Tasks& needs() const { return needs_; }

  // Only while there is a trace.
  TraceMark submitted_mark;
  TraceMark traced;

 private:
  friend class Executor;

  Task() = default;
  explicit Task(Command&& command) : command_(std::move(command)) {}

  struct Watcher {
    Progress progress;
    std::function<void()> notify;
  };

  struct Dependent {
    Ref<Task> task;
    bool inherits_failure;
  };

  std::uint64_t sequence_ = 0;
  Command command_;
  Queue* queue_ = nullptr;  // until it finishes; null for a gate
  TaskList::iterator position_;
  Progress progress_ = Progress::queued;
  TaskError error_ = TaskError::none;
  bool is_wanted_ = false;  // the lazy schedule runs a task only once something wants it
  std::uint8_t polls_ = 0;
  std::uint32_t unfinished_needs_ = 0;
  Tasks needs_;
  BlockVector<Dependent> dependents_;
  std::vector<Watcher> watchers_;
  Timestamps timestamps_;
  bool is_doomed_ = false;  // it fails when it would run

  // It cannot finish before the application does something: opens a gate, or ends a host function.
  bool is_held_ = false;
  std::uint32_t held_needs_ = 0;
  Ref<Activity> activity_;
  HostView host_view_;  // when it was submitted
  Clock clock_;
  UnflushedNeeds unflushed_;
  const Object* unnamed_subject_ = nullptr;
  std::unique_ptr<Identity> subject_;
};

class Queue : public Object {
 public:
  bool is_in_order() const { return in_order_; }
  // Whether a task has failed since this was last asked.
  bool take_failure() { return std::exchange(has_failed_task_, false); }

 protected:
  Queue(const Kind& kind, bool in_order) : Object(kind), in_order_(in_order) {}
  // For an API whose commands need not start until their queue is flushed.
  void require_flushes() { record_->needs_flush = true; }

 private:
  friend class Executor;

  bool in_order_;
  bool has_failed_task_ = false;
  TaskList unfinished_;
  Ref<Task> barrier_;    // every later task waits for it
  Ref<Task> last_join_;  // it waits for every earlier task
  // They stand for every finished task that the host may not know of, and that no join has taken.
  Tasks finished_;
  std::size_t finished_after_pruning_ = 0;
  Ref<Lane> lane_;
  Ref<QueueRecord> record_ = new QueueRecord;
};

}  // namespace gpumock::core
