// Commands that only order other commands.

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/submission.hpp"

namespace gpumock::opencl {

Result<> enqueue_marker_with_wait_list(cl_command_queue queue, cl_uint wait_count,
                                       const cl_event* wait_list, cl_event* event) {
  return TRY(Submission::prepare(queue, wait_count, wait_list, event))
      .submit(CL_COMMAND_MARKER, {}, CL_FALSE, {.after_earlier = wait_count == 0});
}

Result<> enqueue_barrier_with_wait_list(cl_command_queue queue, cl_uint wait_count,
                                        const cl_event* wait_list, cl_event* event) {
  return TRY(Submission::prepare(queue, wait_count, wait_list, event))
      .submit(CL_COMMAND_BARRIER, {}, CL_FALSE,
              {.after_earlier = wait_count == 0, .before_later = true});
}

Result<> enqueue_marker(cl_command_queue queue, cl_event* event) {
  TRY(lookup<Queue>(queue));
  REQUIRE(event, CL_INVALID_VALUE, "event is null");
  return enqueue_marker_with_wait_list(queue, 0, nullptr, event);
}

Result<> enqueue_barrier(cl_command_queue queue) {
  return enqueue_barrier_with_wait_list(queue, 0, nullptr, nullptr);
}

Result<> enqueue_wait_for_events(cl_command_queue handle, cl_uint count, const cl_event* events) {
  const Queue& queue = TRY(lookup<Queue>(handle));
  REQUIRE(count > 0 && events, CL_INVALID_VALUE, "event_list is empty");
  // This call has other codes for a bad list than its successor.
  TRY(lookup_events(queue, count, events, "event_list", CL_INVALID_EVENT));
  return enqueue_barrier_with_wait_list(handle, count, events, nullptr);
}

}  // namespace gpumock::opencl
