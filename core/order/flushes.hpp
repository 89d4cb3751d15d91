// Raises `unflushed-wait`. OpenCL need not start a command until its own queue is flushed, and
// waiting on another queue does not flush it.
#pragma once

#include "core/order/activity.hpp"

namespace gpumock::core {

// The commands of other queues that a task depends on, and that have not been flushed.
class UnflushedNeeds {
 public:
  void add(const Ref<Activity>& need);
  void add_all(const UnflushedNeeds& others);
  // Call this in a wait, after the flushes that the wait itself implies.
  void report() {
    if (!latest_of_each_queue_.empty()) report_each();
  }

 private:
  void report_each();

  BlockVector<Ref<Activity>> latest_of_each_queue_;
};

}  // namespace gpumock::core
