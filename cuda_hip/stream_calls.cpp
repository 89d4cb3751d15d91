#include "cuda_hip/stream_calls.hpp"

#include "core/sim/device_faults.hpp"
#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {

Result<> Health::notice_failures(const StreamFamily& family, Code device_lost) {
  if (family.has_failed_task && error == 0)
    error = device_is_lost() ? device_lost : codes::launch_failed;
  return require();
}

Result<> Health::answer_poll(bool are_finished,
                             const std::function<Result<>()>& once_finished) const {
  if (!are_finished) {
    TRY(require());
    return Failure{codes::not_ready};
  }
  return once_finished();
}

void Health::recover(StreamFamily& family) {
  family.has_failed_task = false;
  *this = {};
}

Result<> require_recorded(const StreamEvent& event) {
  REQUIRE(event.task(), codes::invalid_handle, "{} was never recorded", event.describe());
  return {};
}

float milliseconds_between(const Task& start, const Task& end) {
  const auto nanoseconds =
      static_cast<std::int64_t>(end.timestamps().ended - start.timestamps().ended);
  return static_cast<float>(nanoseconds) / 1e6F;
}

int capture_status_of(const Stream& stream) {
  if (!stream.capture()) return 0;
  return stream.capture()->is_invalidated() ? 2 : 1;
}

Result<CaptureMode> check_new_capture(const Stream& stream, int mode) {
  TRY(require_between("mode", mode, 0, static_cast<int>(CaptureMode::relaxed)));
  REQUIRE(&stream != stream.family().legacy, stream.family().codes.unsupported,
          "the legacy default stream cannot capture");
  REQUIRE(!stream.capture(), codes::illegal_state, "{} is capturing already", stream.describe());
  return static_cast<CaptureMode>(mode);
}

void begin_capture(Stream& stream, const GraphKinds& kinds, CaptureMode mode) {
  Graph& graph = Graph::create(kinds);
  graph.make_driver_owned();
  stream.begin_capture(graph, mode, {});
}

void hand_over_captured(Graph& graph, bool is_asked_for) {
  if (!graph.is_driver_owned() || graph.owner()) return;
  if (is_asked_for) {
    graph.hand_over();
  } else {
    graph.destroy();
  }
}

Result<> require_capturing(const Stream& stream) {
  REQUIRE(stream.capture(), codes::illegal_state, "{} is not capturing", stream.describe());
  return {};
}

Result<> update_capture_dependencies(Stream& stream, std::span<const Link> links, unsigned flags) {
  REQUIRE_VALID(flags <= 1, "flags is {:#x}", flags);
  if (flags == 1) {
    stream.replace_frontier(links);
  } else {
    stream.extend_frontier(links);
  }
  return {};
}

}  // namespace gpumock::cuda_hip
