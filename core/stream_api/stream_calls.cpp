#include "core/stream_api/stream_calls.hpp"

#include "core/commands/scheduler.hpp"
#include "core/stream_api/calls.hpp"
#include "core/stream_api/pool.hpp"

namespace gpumock::core::stream_api {

Result<> await(std::span<const Ref<Task>> tasks) {
  return scheduler().wait(tasks) ? Result<>{} : Failure{codes::launch_timeout};
}

Result<> after_synchronizing(const Driver& driver, std::span<Stream* const> streams) {
  release_unused_pool_memory(driver);
  // A stand-in or a transfer failed, which has been reported.
  if (std::ranges::count_if(streams, &Stream::take_failure) != 0) {
    return Failure{codes::launch_failed};
  }
  return {};
}

Result<> poll(std::span<const Ref<Task>> tasks) {
  bool have_finished = true;
  for (const Ref<Task>& task : tasks) have_finished = scheduler().poll(*task) && have_finished;
  return have_finished ? Result<>{} : Failure{codes::not_ready};
}

Result<float> elapsed_milliseconds(const StreamEvent& start, const StreamEvent& end) {
  for (const StreamEvent* event : {&start, &end}) {
    REQUIRE(event->task(), codes::invalid_handle, "{} was never recorded", event->describe());
  }
  const Tasks tasks{start.task(), end.task()};
  TRY(poll(tasks));
  const auto nanoseconds =
      static_cast<std::int64_t>(tasks[1]->timestamps().ended - tasks[0]->timestamps().ended);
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

}  // namespace gpumock::core::stream_api
