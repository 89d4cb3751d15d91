// Raises `unflushed-wait`. OpenCL need not start a command until its own queue is flushed, and
// waiting on another queue does not flush it.
#pragma once

#include "core/order/activity.hpp"

namespace gpumock::core {

// The commands that something depends on, and whose queues had not been flushed since.
class UnflushedNeeds {
 public:
  void add(const Ref<Activity>& need);
  void add_all(const UnflushedNeeds& others);
  // For a wait that has flushed what it flushes.
  void report() {
    if (!latest_of_each_queue_.empty()) report_each();
  }

 private:
  void report_each();

  BlockVector<Ref<Activity>> latest_of_each_queue_;
};

}  // namespace gpumock::core
