#include "mock_opencl/objects/event.hpp"

#include "core/sim/executor.hpp"

namespace gpumock::opencl {

Event::Event(Queue& queue, cl_command_type type, Ref<core::Task> task, Ref<core::Task> start)
    : Object(kind),
      context_(queue.context()),
      queue_(&queue),
      type_(type),
      task_(std::move(task)),
      start_(std::move(start)) {
  add_parent(queue);
  queue.newest_event = this;
}

Event::Event(Context& context)
    : Object(kind),
      context_(context),
      type_(CL_COMMAND_USER),
      task_(core::Executor::make_gate(this)) {
  add_parent(context);
  ++context.unset_user_events;
}

bool Event::meets(core::LeakCondition condition) const {
  if (condition != core::LeakCondition::newest_of_in_order_queue) return Object::meets(condition);
  return queue_ && queue_->is_in_order() && queue_->newest_event == this;
}

cl_int Event::status() const {
  if (!queue_) return user_status_;
  if (!task_->is_finished() || task_->error() == core::TaskError::none)
    return status_of(task_->progress());
  return task_->error() == core::TaskError::dependency
             ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
             : execution_failure_code;
}

core::Timestamps Event::timestamps() const {
  core::Timestamps times = (start_ ? start_ : task_)->timestamps();
  times.ended = task_->timestamps().ended;
  return times;
}

void Event::set_user_status(cl_int status) {
  user_status_ = status;
  --context_.unset_user_events;
  if (status < 0) context_.has_failed_user_event = true;
  core::timeline().open_gate(*task_,
                             status < 0 ? core::TaskError::execution : core::TaskError::none);
}

}  // namespace gpumock::opencl
