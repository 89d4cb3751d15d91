#include "mock_opencl/api/event.hpp"

#include "core/sim/driver_threads.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/time_queries.hpp"
#include "mock_opencl/abi/entry_points.hpp"

namespace gpumock::opencl {
namespace {

// A command that is running tells as much of those before it as one that has finished.
void learn_from_callback(const core::Task& task) {
  for (const Ref<core::Task>& need : task.needs()) core::Timeline::learn(*need);
  core::Timeline::learn(task);
}

cl_int query_status(const Event& event) {
  core::Task& task = event.task();
  const bool is_complete = core::executor().query(Tasks{&task});
  // A status never goes back.
  if (task.progress() == core::Progress::running) task.polls = UINT8_MAX;
  return !is_complete && event.status() == CL_COMPLETE ? CL_SUBMITTED : event.status();
}

}  // namespace

Result<> wait_for(std::span<const Ref<core::Task>> tasks) {
  if (!core::executor().wait(tasks)) return Failure{deadlock_code};
  for (const Ref<core::Task>& task : tasks) {
    if (task->error() != core::TaskError::none) {
      return Failure{CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
    }
  }
  return {};
}

Result<> wait_for_events(cl_uint count, const cl_event* handles) {
  REQUIRE(count > 0, CL_INVALID_VALUE, "num_events is 0");
  TRY(core::host_array(handles, 1, CL_INVALID_VALUE, "event_list"));
  const Event& first = TRY(lookup<Event>(handles[0], {"event_list", 0}));
  return wait_for(TRY(lookup_events(first, count, handles, "event_list", CL_INVALID_EVENT)));
}

Result<> retain_event(cl_event handle) { return retain<Event>(handle); }

Result<> release_event(cl_event handle) { return release<Event>(handle); }

Result<> get_event_info(Event& event, const Query& query) {
  const Ref<Event> keep = &event;
  switch (query.name) {
    case CL_EVENT_COMMAND_QUEUE:
      return query.answer<cl_command_queue>(handle_or_null(event.queue()));
    case CL_EVENT_CONTEXT:
      return query.answer<cl_context>(handle_of(event.context()));
    case CL_EVENT_COMMAND_TYPE:
      return query.answer<cl_command_type>(event.type());
    case CL_EVENT_REFERENCE_COUNT:
      return query.answer<cl_uint>(event.references());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return query.answer<cl_int>(query_status(event));
    default:
      return query.unknown();
  }
}

Result<> get_event_profiling_info(Event& event, const Query& query) {
  const Ref<Event> keep = &event;
  REQUIRE(event.queue(), CL_PROFILING_INFO_NOT_AVAILABLE, "{} is a user event", event.describe());
  REQUIRE(has_any(event.queue()->flags(), CL_QUEUE_PROFILING_ENABLE),
          CL_PROFILING_INFO_NOT_AVAILABLE, "{} was made without CL_QUEUE_PROFILING_ENABLE",
          event.queue()->describe());
  if (!core::query_for_time(Tasks{&event.task()}) || event.status() != CL_COMPLETE)
    return Failure{CL_PROFILING_INFO_NOT_AVAILABLE};
  const core::Timestamps times = event.timestamps();
  switch (query.name) {
    case CL_PROFILING_COMMAND_QUEUED:
      return query.answer<cl_ulong>(times.queued);
    case CL_PROFILING_COMMAND_SUBMIT:
      return query.answer<cl_ulong>(times.submitted);
    case CL_PROFILING_COMMAND_START:
      return query.answer<cl_ulong>(times.started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE:
      return query.answer<cl_ulong>(times.ended);
    default:
      return query.unknown();
  }
}

Result<> set_event_callback(cl_event handle, cl_int trigger,
                            void (*callback)(cl_event, cl_int, void*), void* user_data) {
  Event* event = &TRY(lookup<Event>(handle));
  REQUIRE(callback, CL_INVALID_VALUE, "pfn_notify is null");
  REQUIRE(trigger == CL_SUBMITTED || trigger == CL_RUNNING || trigger == CL_COMPLETE,
          CL_INVALID_VALUE, "command_exec_callback_type is {}", trigger);
  // The callback is given the event, and may use it after the application has released it.
  event->add_hold();
  core::executor().watch(event->task(), progress_of(trigger), [=, site = core::current_site()] {
    const cl_int status = event->status() < 0 ? event->status() : trigger;
    core::executor().call_back_late(event->task(), site, [=] {
      if (status != CL_SUBMITTED) learn_from_callback(event->task());
      core::post_callback(
          {[=] { callback(handle, status, user_data); }, [=] { event->remove_hold(); }});
    });
  });
  return {};
}

Result<cl_event> create_user_event(Context& context) { return handle_of(create<Event>(context)); }

Result<> set_user_event_status(Event& event, cl_int status) {
  REQUIRE(!event.queue(), CL_INVALID_EVENT, "{} is not a user event", event.describe());
  REQUIRE(status <= CL_COMPLETE, CL_INVALID_VALUE,
          "execution_status is {}, but must be CL_COMPLETE or negative", status);
  REQUIRE(!event.task().is_finished(), CL_INVALID_OPERATION, "the status of {} was set already",
          event.describe());
  event.set_user_status(status);
  return {};
}

}  // namespace gpumock::opencl
