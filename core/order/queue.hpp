// What orders the tasks of an OpenCL queue, a stream or a Level Zero engine.
#pragma once

#include "core/order/task.hpp"

namespace gpumock::core {

// How a command is ordered on an out-of-order queue. On an in-order queue, the first two always
// hold.
struct Ordering {
  bool after_earlier = false;
  bool before_later = false;
  bool detached = false;         // a graph node: ordered only by its wait list, on any queue
  bool inherits_failure = true;  // it fails if a task in its wait list fails
};

class Queue : public Object {
 public:
  ~Queue() override { record_->queue = nullptr; }

  bool is_in_order() const { return record_->is_in_order; }
  const QueueRecord& record() const { return *record_; }
  // Oldest first.
  const TaskList& unfinished_tasks() const { return unfinished_; }
  // The tasks that the host must wait for to know that the queue is idle. Newest first.
  Tasks unknown_tasks() const;

 protected:
  Queue(const Kind& kind, bool in_order);
  // For an API whose commands need not start until their queue is flushed.
  void require_flushes() { record_->needs_flush = true; }
  virtual void on_failed_task() {}

 private:
  friend class Timeline;

  TaskList unfinished_;
  Ref<Task> barrier_;    // every later task waits for it
  Ref<Task> last_join_;  // it waits for every earlier task
  // Finished tasks that no join has waited for yet. Any other such task that the host may not know
  // of is ordered before one of these.
  Tasks finished_;
  std::size_t finished_after_pruning_ = 0;
  Ref<Lane> lane_;
  Ref<QueueRecord> record_ = new QueueRecord;
};

}  // namespace gpumock::core
