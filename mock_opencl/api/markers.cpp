// Commands that only order other commands.

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/submission.hpp"

namespace gpumock::opencl {

Result<> enqueue_marker_with_wait_list(Submission& submission) {
  return submission.submit(CL_COMMAND_MARKER, {}, CL_FALSE,
                           {.after_earlier = !submission.has_wait_list()});
}

Result<> enqueue_barrier_with_wait_list(Submission& submission) {
  return submission.submit(CL_COMMAND_BARRIER, {}, CL_FALSE,
                           {.after_earlier = !submission.has_wait_list(), .before_later = true});
}

Result<> enqueue_marker(cl_command_queue queue, cl_event* event) {
  Submission submission;
  TRY(submission.prepare(queue, 0, nullptr, event));
  REQUIRE(event, CL_INVALID_VALUE, "event is null");
  return enqueue_marker_with_wait_list(submission);
}

Result<> enqueue_barrier(cl_command_queue queue) {
  Submission submission;
  TRY(submission.prepare(queue, 0, nullptr, nullptr));
  return enqueue_barrier_with_wait_list(submission);
}

Result<> enqueue_wait_for_events(cl_command_queue handle, cl_uint count, const cl_event* events) {
  const Queue& queue = TRY(lookup<Queue>(handle));
  REQUIRE(count > 0 && events, CL_INVALID_VALUE, "event_list is empty");
  // This call has other codes for a bad list than its successor.
  TRY(lookup_events(queue, count, events, "event_list", CL_INVALID_EVENT));
  Submission submission;
  TRY(submission.prepare(handle, count, events, nullptr));
  return enqueue_barrier_with_wait_list(submission);
}

}  // namespace gpumock::opencl
