#include "core/order/queue.hpp"

namespace gpumock::core {

Queue::Queue(const Kind& kind, bool in_order) : Object(kind) {
  record_->queue = this;
  record_->is_in_order = in_order;
}

Tasks Queue::unknown_tasks() const {
  // The newest comes first, so that a deadlock's report begins where the wait does.
  Tasks tasks(unfinished_.rbegin(), unfinished_.rend());
  for (const Ref<Task>& task : finished_) {
    if (!task->is_known()) tasks.push_back(task);
  }
  return tasks;
}

}  // namespace gpumock::core
