// A task is one run of a command on a queue, or a gate. A gate has no command, and finishes when it
// is signalled, as a user event does.
#pragma once

#include <list>
#include <memory>
#include <span>

#include "core/ledger/object.hpp"
#include "core/order/activity.hpp"
#include "core/order/flushes.hpp"
#include "core/report/trace.hpp"

namespace gpumock::core {

class Task;

using Objects = BlockVector<Ref<Object>>;
using Tasks = BlockVector<Ref<Task>>;
using TaskList = std::list<Ref<Task>, BlockAllocator<Ref<Task>>>;

enum class Progress : std::uint8_t { queued, submitted, running, finished };

enum class TaskError : std::uint8_t {
  none,
  dependency,  // something that it waited for failed
  execution,
};

// In the device's time.
struct Timestamps {
  std::uint64_t queued = 0;
  std::uint64_t submitted = 0;
  std::uint64_t started = 0;
  std::uint64_t ended = 0;
};

// The objects that a task needs, besides its queue. Their storage lasts until it has finished.
struct Uses {
  Objects certain;
  // The spans point into the subclass of Pending.
  std::span<const Ref<Object>> guessed;  // only possibly used, so never a cause of an error
  // Stream-ordered memory that this task allocates or frees.
  std::span<const Ref<Object>> allocates;
  std::span<const Ref<Object>> frees;
};

// The state that a task has only until it finishes. Whatever runs tasks derives from this, to add
// its own state and to get the timeline's notifications.
class Pending : public InBlock {
 public:
  virtual ~Pending() = default;

  Task& task() const { return *task_; }
  bool is_ready() const { return unfinished_needs_ == 0; }

  Uses uses;
  TraceMark submitted_mark;  // only while there is a trace

 protected:
  // For a task that may block on any action of the application, as a host function can.
  void mark_as_waiting_for_host() { waits_for_host_ = true; }
  Timestamps& timestamps();

  // The task no longer depends on a future action of the application, such as opening a gate.
  virtual void on_release() {}
  // All that it waits for has finished.
  virtual void on_ready() {}
  // An override must call this one.
  virtual void set_progress(Progress progress);

 private:
  friend class Task;
  friend class Timeline;

  struct Dependent {
    Ref<Task> task;
    bool inherits_failure;
  };

  Task* task_ = nullptr;
  Queue* queue_ = nullptr;  // null for a gate
  TaskList::iterator in_queue_;
  TaskList::iterator in_timeline_;
  HostTime submitted_at_ = 0;
  Tasks needs_;
  BlockVector<Dependent> dependents_;
  std::uint32_t unfinished_needs_ = 0;
  std::uint32_t held_needs_ = 0;
  // It cannot finish before the application does something: opens a gate, or ends a host function.
  bool is_held_ = false;
  bool waits_for_host_ = false;
  const Object* unnamed_subject_ = nullptr;
  std::unique_ptr<Identity> subject_;
};

class Task : public RefCounted {
 public:
  Progress progress() const { return progress_; }
  bool is_finished() const { return progress_ == Progress::finished; }
  // Whether the host has been told that it has finished.
  bool is_known() const { return is_finished() && clock_.own().is_known(); }
  TaskError error() const { return error_; }
  const Timestamps& timestamps() const { return timestamps_; }
  // For a gate that represents a command of another process.
  void take_timestamps(const Timestamps& times) { timestamps_ = times; }
  const Clock& clock() const { return clock_; }
  // Null for a gate.
  const Ref<Activity>& activity() const { return activity_; }

  // These are empty once the task has finished. The subject is the object that a gate represents,
  // such as a user event, if that is known.
  Pending* pending() const { return pending_.get(); }
  Queue* queue() const { return pending_ ? pending_->queue_ : nullptr; }
  const Identity* subject() const { return pending_ ? pending_->subject_.get() : nullptr; }
  std::span<const Ref<Task>> needs() const {
    return pending_ ? std::span(pending_->needs_) : std::span<Ref<Task>>();
  }

  TraceMark traced;        // only while there is a trace
  std::uint8_t polls = 0;  // how often the application has asked whether it has finished
  // False for a marker that follows only work which the host already knows to have finished.
  // Learning of such a marker tells the host nothing new.
  bool stands_for_work = true;

 private:
  friend class Pending;
  friend class Timeline;

  explicit Task(std::unique_ptr<Pending> pending) : pending_(std::move(pending)) {
    pending_->task_ = this;
  }

  Progress progress_ = Progress::queued;
  TaskError error_ = TaskError::none;
  std::unique_ptr<Pending> pending_;
  Timestamps timestamps_;
  Ref<Activity> activity_;
  Clock clock_;
  UnflushedNeeds unflushed_;
};

inline Timestamps& Pending::timestamps() { return task_->timestamps_; }
inline void Pending::set_progress(Progress progress) { task_->progress_ = progress; }

}  // namespace gpumock::core
