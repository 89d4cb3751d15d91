#include "mock_opencl/api/submission.hpp"

#include "mock_opencl/objects/memory.hpp"

namespace gpumock::opencl {
namespace {

void check_host_memory_of(const core::Command& command) {
  command.for_each_object([](const core::Object& object) {
    if (const auto* memory = dynamic_cast<const Memory*>(&object)) memory->check_host_memory();
  });
}

}  // namespace

Result<> Submission::prepare(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                             cl_event* event_out) {
  queue_ = &TRY(lookup<Queue>(queue));
  REQUIRE((wait_count == 0) == (wait_list == nullptr), CL_INVALID_EVENT_WAIT_LIST,
          "num_events_in_wait_list is {}, but event_wait_list is {}", wait_count,
          wait_list ? "not null" : "null");
  waits_for_ = TRY(
      lookup_events(*queue_, wait_count, wait_list, "event_wait_list", CL_INVALID_EVENT_WAIT_LIST));
  has_wait_list_ = wait_count != 0;
  event_out_ = event_out;
  return {};
}

const Ref<core::Task>& Submission::submit_start() {
  return start_ = core::executor().submit(*queue_, {}, waits_for_);
}

Result<> Submission::submit(cl_command_type type, core::Command&& command, cl_bool blocking,
                            core::Ordering ordering) {
  if (queue_->context().has_lost_host_memory) check_host_memory_of(command);
  task_ = core::executor().submit(*queue_, std::move(command), waits_for_, ordering);
  // During the wait, another thread may release it through a stale handle.
  const Ref<Event> event = event_out_ ? &create<Event>(*queue_, type, task_, start_) : nullptr;
  if (blocking != CL_FALSE) {
    if (const Result<> waited = wait_for({&task_, 1}); !waited.ok()) {
      // A call that fails hands out no event.
      if (event) event->destroy();
      if (task_->error() == core::TaskError::execution) return Failure{execution_failure_code};
      return waited;
    }
  }
  if (event) *event_out_ = handle_of(*event);
  return {};
}

}  // namespace gpumock::opencl
