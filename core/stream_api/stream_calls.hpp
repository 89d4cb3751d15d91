// The checks and answers of the calls that wait for streams and events, and that steer captures.
#pragma once

#include <span>
#include <vector>

#include "core/stream_api/device.hpp"
#include "core/streams/stream.hpp"

namespace gpumock::core::stream_api {

// Releases the lock meanwhile. Fails after a deadlock has been reported.
Result<> await(std::span<const Ref<Task>> tasks);
// Lets pools shrink, and fails if a command on one of these streams has.
Result<> after_synchronizing(const Driver& driver, std::span<Stream* const> streams);
// Fails, with no finding, if any of them has yet to finish.
Result<> poll(std::span<const Ref<Task>> tasks);
// Both must have been recorded, and outside a capture.
Result<float> elapsed_milliseconds(const StreamEvent& start, const StreamEvent& end);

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

}  // namespace gpumock::core::stream_api
