// What every clEnqueue* function shares: a queue, a wait list and an event to give back.
#pragma once

#include "core/sim/executor.hpp"
#include "mock_opencl/api/event.hpp"

namespace gpumock::opencl {

class Submission {
 public:
  // Checks those parameters and changes nothing, so the caller can still refuse the command.
  Result<> prepare(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event_out);

  Queue& queue() const { return *queue_; }
  core::Task& task() const { return *task_; }
  bool has_wait_list() const { return has_wait_list_; }

  // A blocking command releases the lock, after which the caller's objects may be gone.
  virtual Result<> submit(cl_command_type type, core::Command&& command,
                          cl_bool blocking = CL_FALSE, core::Ordering ordering = {});

  // For a command of several tasks: they come after this one, and submit() then ends them.
  const Ref<core::Task>& submit_start();
  void wait_instead_for(Tasks tasks) { waits_for_ = std::move(tasks); }

 protected:
  Queue* queue_ = nullptr;
  bool has_wait_list_ = false;

 private:
  Tasks waits_for_;
  cl_event* event_out_ = nullptr;
  Ref<core::Task> start_;
  Ref<core::Task> task_;
};

}  // namespace gpumock::opencl
