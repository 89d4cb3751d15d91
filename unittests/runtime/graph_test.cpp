// Graphs of explicit and of recorded nodes, and their ids.
#include <algorithm>
#include <thread>

#include "support.hpp"

namespace runtime_tests::graphs {

using testing::Each;
using testing::ElementsAre;

class RuntimeGraph : public BackendTest {
 protected:
  rt::command_graph graph = new_graph(queue);
};
INSTANTIATE_FOR_ALL_BACKENDS(RuntimeGraph);

TEST_P(RuntimeGraph, RecordedCommandsRunOnlyWhenReplayed) {
  const rt::kernel scale = kernel("scale");
  queue.copy(input, buffer);
  graph.begin_recording(queue);
  EXPECT_TRUE(queue.is_recording());
  queue.launch(scale, 4, {buffer, 2});
  queue.fill(buffer.slice(0, 4), 7);
  graph.end_recording();
  EXPECT_FALSE(queue.is_recording());
  EXPECT_EQ(graph.node_count(), 2U);
  const rt::executable_graph executable = graph.finalize();
  EXPECT_EQ(download(buffer), input);

  for (int round = 0; round < 5; ++round) queue.replay(executable);
  EXPECT_THAT(download(buffer), ElementsAre(7, 64, 96, 128));
}

TEST_P(RuntimeGraph, ExplicitNodesFormADiamond) {
  const rt::kernel scale = kernel("scale");
  const rt::buffer side(context, sizeof input);
  const rt::node filled = graph.add_fill(buffer, std::array{1, 2});
  const rt::node split = graph.add_copy(buffer, side, filled);
  const rt::node left = graph.add_launch(scale, 4, {buffer, 3}, split);
  const rt::node right = graph.add_launch(scale, 4, {side, 5}, {split, filled, split});
  graph.add_copy(side.slice(0, 8), buffer.slice(8, 8), graph.add_empty({left, right}));
  queue.replay(graph.finalize());
  EXPECT_THAT(download(buffer), ElementsAre(3, 6, 5, 10));
}

TEST_P(RuntimeGraph, EachReplayReadsAndWritesHostMemoryAfresh) {
  Values source{};
  Values result{};
  const rt::node uploaded = graph.add_copy(source, buffer);
  graph.add_copy(buffer, result, graph.add_launch(kernel("scale"), 4, {buffer, 2}, uploaded));
  const rt::executable_graph executable = graph.finalize();
  for (const int value : {3, 4}) {
    source.fill(value);
    queue.replay(executable).wait();
    EXPECT_THAT(result, Each(2 * value));
  }
}

TEST_P(RuntimeGraph, ALaterUploadSeesWhatAReplayDownloaded) {
  Values relay{};
  graph.add_copy(buffer, relay, graph.add_fill(buffer, 6));
  const rt::executable_graph executable = graph.finalize();
  const rt::queue other(device);
  const rt::buffer second(context, sizeof input);
  queue.copy(relay, second, other.replay(executable));
  EXPECT_THAT(download(second), Each(6));
}

TEST_P(RuntimeGraph, EventsOrderTwoRecordingQueuesAndExplicitNodes) {
  const rt::kernel scale = kernel("scale");
  const rt::queue other(device, {.in_order = false});
  graph.begin_recording(queue);
  graph.begin_recording(other);
  const rt::event scaled = other.launch(scale, 4, {buffer, 2}, queue.fill(buffer, 5));
  const rt::event last = queue.launch(scale, 2, {buffer, 3}, {scaled, rt::event()});
  graph.end_recording();
  graph.add_launch(scale, 1, {buffer, -1}, graph.get_node(last));
  other.replay(graph.finalize()).wait();
  EXPECT_THAT(download(buffer), ElementsAre(-30, 30, 10, 10));
}

TEST_P(RuntimeGraph, AReplayWaitsForItsDependenciesAndCoversItsWork) {
  graph.add_launch(kernel("scale"), 4, {buffer, 10});
  const rt::executable_graph executable = graph.finalize();
  const rt::queue producer(device);
  const rt::queue player(device, {.in_order = false});
  Values result{};
  queue.copy(buffer, result, player.replay(executable, producer.copy(input, buffer))).wait();
  EXPECT_THAT(result, ElementsAre(10, 20, 30, 40));
}

TEST_P(RuntimeGraph, ReplaysOnTwoQueuesNeverOverlap) {
  graph.add_launch(kernel("scale"), 4, {buffer, 2});
  const rt::executable_graph executable = graph.finalize();
  queue.fill(buffer, 1).wait();
  const rt::queue other(device);
  for (int round = 0; round < 3; ++round) {
    queue.replay(executable);
    other.replay(executable);
  }
  other.wait();
  EXPECT_THAT(download(buffer), Each(64));
}

TEST_P(RuntimeGraph, AReplayOutlivesItsGraphItsKernelAndItsBuffers) {
  {
    const rt::command_graph own(queue);
    const rt::buffer scratch(context, sizeof input);
    const rt::node filled = own.add_fill(scratch, 4);
    own.add_copy(scratch, buffer, own.add_launch(kernel("scale"), 4, {scratch, 4}, filled));
    queue.replay(own.finalize());
  }
  EXPECT_THAT(download(buffer), Each(16));
}

TEST_P(RuntimeGraph, EachFinalizeTakesTheNodesSoFar) {
  const rt::executable_graph empty = graph.finalize();
  const rt::node first = graph.add_fill(buffer, 1);
  const rt::executable_graph shorter = graph.finalize();
  graph.add_fill(buffer.slice(0, 4), 2, graph.add_fill(buffer.slice(0, 0), 9, first));
  queue.replay(graph.finalize());
  queue.replay(empty).wait();
  EXPECT_THAT(download(buffer), ElementsAre(2, 1, 1, 1));
  queue.replay(shorter);
  EXPECT_THAT(download(buffer), Each(1));
  EXPECT_TRUE(shorter != empty && shorter.get_device() == device);
}

TEST_P(RuntimeGraph, TheEndOfAGraphEndsItsRecording) {
  rt::command_graph(queue).begin_recording(queue);
  queue.fill(buffer, 3);
  EXPECT_THAT(download(buffer), Each(3));
}

TEST_P(RuntimeGraph, WhatARecordingRefuses) {
  const rt::command_graph other(queue);
  const rt::executable_graph executable = other.finalize();
  const rt::event outside = queue.fill(buffer, 0);
  graph.begin_recording(queue);
  const rt::event inside = queue.fill(buffer, 1);
  EXPECT_RT_ERROR(invalid, "cannot be awaited", inside.wait());
  EXPECT_RT_ERROR(invalid, "cannot be polled", inside.is_complete());
  EXPECT_RT_ERROR(invalid, "cannot be awaited", queue.wait());
  EXPECT_RT_ERROR(invalid, "outside the graph", queue.fill(buffer, 2, outside));
  EXPECT_RT_ERROR(invalid, "cannot replay", queue.replay(executable));
  EXPECT_RT_ERROR(invalid, "recording already", other.begin_recording(queue));
  EXPECT_RT_ERROR(invalid, "another graph", other.add_empty(graph.get_node(inside)));
  EXPECT_RT_ERROR(invalid, "does not tile", graph.add_fill(buffer.slice(2, 4), 0));
  graph.end_recording();
  EXPECT_RT_ERROR(invalid, "not recording", queue.fill(buffer, 2, inside));
  EXPECT_EQ(graph.node_count(), 1U);
  queue.wait();
}

TEST_P(RuntimeGraph, IdsIncreaseAndAreNeverReused) {
  std::uint64_t last = graph.id();
  for (int round = 0; round < 4; ++round) {
    const rt::command_graph next(rt::context(device), device);
    EXPECT_GT(next.id(), last);
    last = next.id();
  }
  const rt::command_graph copy = graph;
  EXPECT_EQ(copy.id(), graph.id());
}

TEST_P(RuntimeGraph, IdsAreUniqueAcrossThreads) {
  std::array<std::uint64_t, 60> ids{};
  const auto take = [&](std::span<std::uint64_t> part) {
    for (std::uint64_t& id : part) id = rt::command_graph(queue).id();
  };
  {
    const std::jthread other(take, std::span(ids).first(30));
    take(std::span(ids).last(30));
  }
  std::sort(ids.begin(), ids.end());
  EXPECT_EQ(std::adjacent_find(ids.begin(), ids.end()), ids.end());
}

class RuntimeGraphSupport : public BackendTest {};
INSTANTIATE_FOR_ALL_BACKENDS(RuntimeGraphSupport);

TEST_P(RuntimeGraphSupport, ADeviceEitherHasGraphsOrSaysWhyNot) {
  for (const bool native : {false, true}) {
    const auto make = [&] { rt::command_graph(queue, {.native_recording = native}); };
    if (native ? device.supports_native_recording() : device.supports_graphs()) {
      EXPECT_NO_THROW(make());
    } else {
      EXPECT_RT_ERROR(feature_not_supported, "unsupported on \"" + device.name() + "\": ", make());
    }
  }
}

}  // namespace runtime_tests::graphs
