#pragma once

#include "mock_opencl/queue.hpp"

namespace gpumock::opencl {

class Event : public core::Object {
 public:
  using Handle = cl_event;
  static constexpr core::Kind kind{"cl_event"};
  static constexpr const char* role = "event";
  static constexpr cl_int invalid = CL_INVALID_EVENT;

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

 private:
  Context& context_;
  Queue* queue_ = nullptr;
  cl_command_type type_;
  cl_int user_status_ = CL_SUBMITTED;
  Ref<core::Task> task_;
  Ref<core::Task> start_;
};

using core::Tasks;

// The tasks behind a list of events, all of which must be in the context of `peer`.
template <typename Peer>
Result<Tasks> lookup_events(const Peer& peer, cl_uint count, const cl_event* handles,
                            const char* list_name, cl_int code) {
  Tasks tasks;
  for (cl_uint i = 0; i < count; ++i) {
    TRY(core::host_array(handles + i, 1, code, list_name));
    tasks.emplace_back(&TRY(lookup_beside<Event>(peer, handles[i], {list_name, i}, code)).task());
  }
  return tasks;
}

// Fails, with no finding, if any of them did: that is an answer, not a mistake in the call.
Result<> wait_for(std::span<const Ref<core::Task>> tasks);

}  // namespace gpumock::opencl
