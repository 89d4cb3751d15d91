// The checks and answers of the calls that wait for streams and events, and that steer captures.
#pragma once

#include <functional>
#include <span>

#include "core/streams/stream.hpp"
#include "cuda_hip/namespace.hpp"

namespace gpumock::cuda_hip {

// Whether a command on one family of streams has failed. That is sticky, once the host has noticed.
struct Health {
  Code error = 0;

  // Each fails with the error, and no finding. The second is for the end of a wait or a poll.
  Result<> require() const { return error == 0 ? Result<>{} : Failure{error}; }
  Result<> notice_failures(const StreamFamily& family, Code device_lost);
  // Fails as well if any task has yet to finish. Releases the lock meanwhile.
  Result<> answer_poll(bool are_finished, const std::function<Result<>()>& once_finished) const;
  void recover(StreamFamily& family);
};

Result<> require_recorded(const StreamEvent& event);
// Both have finished.
float milliseconds_between(const Task& start, const Task& end);

// As both APIs number it: none, active, invalidated.
int capture_status_of(const Stream& stream);
Result<CaptureMode> check_new_capture(const Stream& stream, int mode);
// Into a new graph, which is the driver's until the capture ends.
void begin_capture(Stream& stream, const GraphKinds& kinds, CaptureMode mode);
// Gives the application a graph that a capture made, or destroys it if nobody asked for it.
void hand_over_captured(Graph& graph, bool is_asked_for);

Result<> require_capturing(const Stream& stream);
// Flags of 1 replace what the next node depends on, and 0 adds to it.
Result<> update_capture_dependencies(Stream& stream, std::span<const Link> links, unsigned flags);

}  // namespace gpumock::cuda_hip
