#pragma once

#include "mock_opencl/objects/queue.hpp"

namespace gpumock::opencl {

// OpenCL counts down from CL_QUEUED to CL_COMPLETE.
constexpr cl_int status_of(core::Progress progress) {
  return CL_QUEUED - static_cast<cl_int>(progress);
}
constexpr core::Progress progress_of(cl_int status) {
  return static_cast<core::Progress>(CL_QUEUED - status);
}
static_assert(status_of(core::Progress::finished) == CL_COMPLETE);

class Event : public core::Object {
 public:
  KNOWN_BY(cl_event, "released", "event", CL_INVALID_EVENT);

  // `start` is the first task of a command that has several, and otherwise null.
  Event(Queue& queue, cl_command_type type, Ref<core::Task> task, Ref<core::Task> start);
  // A user event.
  explicit Event(Context& context);

  Context& context() const { return context_; }
  Queue* queue() const { return queue_; }
  cl_command_type type() const { return type_; }
  core::Task& task() const { return *task_; }
  cl_int status() const;
  core::Timestamps timestamps() const;
  void set_user_status(cl_int status);
  bool meets(core::LeakCondition condition) const override;

 private:
  Context& context_;
  Queue* queue_ = nullptr;
  cl_command_type type_;
  cl_int user_status_ = CL_SUBMITTED;
  Ref<core::Task> task_;
  Ref<core::Task> start_;
};

using core::Tasks;

}  // namespace gpumock::opencl
