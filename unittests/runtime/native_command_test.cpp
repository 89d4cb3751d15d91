// Native commands, on a queue and in a graph, and native handles through the runtime and back.
#include <stdexcept>

#include "natives.hpp"

namespace runtime_tests::native_commands {

using testing::Each;
using testing::ElementsAre;

class NativeTest : public BackendTest {
 protected:
  // After a failed command.
  void expect_the_queue_to_work() const {
    queue.fill(buffer, 9);
    EXPECT_THAT(download(buffer), Each(9));
  }

  const NativeApi& native = native_api(which);
  rt::buffer second{context, sizeof input};
};

class RuntimeNativeCommand : public NativeTest {};
INSTANTIATE_FOR_ALL_BACKENDS(RuntimeNativeCommand);

TEST_P(RuntimeNativeCommand, RunsOnceOnTheSubmittingQueue) {
  int calls = 0;
  const auto body = [&](const rt::interop_handle& handle) {
    ++calls;
    EXPECT_EQ(handle.get_backend(), which);
    EXPECT_FALSE(handle.has_graph());
    EXPECT_TRUE(native.lends(handle, queue));
    EXPECT_RT_ERROR(invalid, "no native graph", native.ask_for_graph(handle));
    if (which != opencl) {
      EXPECT_RT_ERROR(backend_mismatch, "not to opencl", handle.get_native_queue<opencl>());
      EXPECT_RT_ERROR(backend_mismatch, "not to opencl", handle.get_native_graph<opencl>());
    }
  };
  queue.enqueue_native_command(body).wait();
  EXPECT_EQ(calls, 1);
  EXPECT_RT_ERROR(invalid, "callable is empty", queue.enqueue_native_command(nullptr));
}

TEST_P(RuntimeNativeCommand, KeepsItsPlaceInTheQueue) {
  queue.copy(input, buffer);
  queue.enqueue_native_command(native.copier(buffer, second));
  queue.fill(buffer, 0);
  EXPECT_EQ(download(second), input);
}

TEST_P(RuntimeNativeCommand, ItsDependenciesAndItsEventCoverTheNativeWork) {
  const rt::queue producer(device);
  const rt::queue unordered(device, {.in_order = false});
  const rt::event copied =
      unordered.enqueue_native_command(native.copier(buffer, second), producer.copy(input, buffer));
  Values result{};
  queue.copy(second, result, copied).wait();
  EXPECT_EQ(result, input);
}

TEST_P(RuntimeNativeCommand, ABufferThatItAskedForOutlivesItsWork) {
  {
    const rt::buffer temporary(context, sizeof input);
    queue.copy(input, temporary).wait();
    queue.enqueue_native_command(native.copier(temporary, buffer));
  }
  EXPECT_EQ(download(buffer), input);
}

TEST_P(RuntimeNativeCommand, MayUseItsOwnQueue) {
  rt::event inner;
  queue.enqueue_native_command([&](const rt::interop_handle&) { inner = queue.fill(buffer, 4); });
  inner.wait();
  EXPECT_THAT(download(buffer), Each(4));
}

TEST_P(RuntimeNativeCommand, WhatItThrowsReachesTheCaller) {
  const auto body = [&](const rt::interop_handle& handle) {
    native.copy(handle, second, buffer);
    throw std::domain_error("mine");
  };
  queue.fill(second, 1);
  EXPECT_THROW(queue.enqueue_native_command(body), std::domain_error);
  expect_the_queue_to_work();
}

TEST_P(RuntimeNativeCommand, InAGraphItRunsInFinalizeAndNeverOnReplay) {
  const rt::kernel scale = kernel("scale");
  const rt::command_graph graph = new_graph(queue);
  int calls = 0;
  graph.begin_recording(queue);
  queue.launch(scale, 4, {buffer, 2});
  queue.enqueue_native_command([&](const rt::interop_handle& handle) {
    ++calls;
    EXPECT_TRUE(handle.has_graph());
    EXPECT_FALSE(native.lends(handle, queue));
    native.copy(handle, buffer, second);
  });
  queue.launch(scale, 4, {second, 10});
  graph.end_recording();
  EXPECT_EQ(calls, 0);
  const rt::executable_graph executable = graph.finalize();
  EXPECT_EQ(calls, 1);

  queue.copy(input, buffer);
  queue.replay(executable);
  queue.replay(executable);
  EXPECT_THAT(download(second), ElementsAre(40, 80, 120, 160));
  EXPECT_EQ(calls, 1);
}

TEST_P(RuntimeNativeCommand, InAGraphOneThatAddsNothingStillOrdersItsNeighbours) {
  const rt::command_graph graph = new_graph(queue);
  const rt::node idle =
      graph.add_native_command([](const rt::interop_handle&) {}, graph.add_fill(second, 5));
  graph.add_native_command(native.copier(second, buffer), idle);
  queue.replay(graph.finalize());
  EXPECT_THAT(download(buffer), Each(5));
}

TEST_P(RuntimeNativeCommand, InAGraphWhatItThrowsReachesFinalizeWhichMayBeTriedAgain) {
  const rt::command_graph graph = new_graph(queue);
  bool fails = true;
  const auto body = [&](const rt::interop_handle& handle) {
    native.copy(handle, second, buffer);
    if (std::exchange(fails, false)) throw std::domain_error("mine");
  };
  graph.add_native_command(body, graph.add_fill(second, 3));
  EXPECT_THROW(graph.finalize(), std::domain_error);
  queue.replay(graph.finalize());
  EXPECT_THAT(download(buffer), Each(3));
}

TEST_P(RuntimeNativeCommand, EveryObjectRoundTripsAndWorks) {
  const rt::program program = build_kernels(context);
  const Trip given{queue, queue.copy(input, buffer), buffer, program, program.get_kernel("scale")};
  const Trip made = native.round_trip(given);
  EXPECT_TRUE(made.queue == queue && made.event == given.event && made.buffer == buffer);
  EXPECT_TRUE(made.program == program && made.kernel == given.kernel);
  EXPECT_TRUE(made.queue.get_context() == context && made.queue.get_device() == device);
  EXPECT_GE(made.buffer.byte_size(), sizeof input);

  made.queue.launch(made.kernel, 4, {made.buffer, 2}, made.event);
  made.queue.launch(made.program.get_kernel("scale"), 2, {made.buffer, 5}).wait();
  EXPECT_THAT(download(buffer), ElementsAre(10, 20, 6, 8));
}

class RuntimeOpenCapture : public NativeTest {};
INSTANTIATE_FOR_BACKENDS(RuntimeOpenCapture, cuda, hip);

TEST_P(RuntimeOpenCapture, IsAnErrorAndIsClosed) {
  const auto leaves_open = [&](const rt::interop_handle& handle) { native.begin_capture(handle); };
  EXPECT_RT_ERROR(invalid, "left a capture open", queue.enqueue_native_command(leaves_open));
  expect_the_queue_to_work();

  const rt::command_graph graph(queue);
  graph.add_native_command(leaves_open);
  EXPECT_RT_ERROR(invalid, "left a capture open", graph.finalize());
  expect_the_queue_to_work();
}

TEST_P(RuntimeOpenCapture, IsClosedWhenTheCallableThrows) {
  const auto throws = [&](const rt::interop_handle& handle) {
    native.begin_capture(handle);
    throw std::domain_error("mine");
  };
  EXPECT_THROW(queue.enqueue_native_command(throws), std::domain_error);
  const rt::command_graph graph(queue);
  graph.add_native_command(throws);
  EXPECT_THROW(graph.finalize(), std::domain_error);
  expect_the_queue_to_work();
}

class RuntimeNativeRecording : public NativeTest {
 protected:
  rt::command_graph graph = new_recording(queue);
};
INSTANTIATE_FOR_BACKENDS(RuntimeNativeRecording, level_zero, cuda, hip);

TEST_P(RuntimeNativeRecording, SeesWorkThatBypassesTheRuntime) {
  const rt::kernel scale = kernel("scale");
  const rt::event uploaded = queue.copy(input, buffer);
  graph.begin_recording(queue);
  const rt::event scaled = queue.launch(scale, 4, {buffer, 2});
  native.copy_directly(queue, buffer, second);
  queue.launch(scale, 4, {second, 10}, scaled);
  // HIP refuses a wait for any event of a stream that is capturing.
  if (which != hip) uploaded.wait();
  graph.end_recording();
  EXPECT_EQ(download(buffer), input);

  const rt::executable_graph executable = graph.finalize();
  const rt::queue other(device);
  other.replay(graph.finalize(), queue.replay(executable)).wait();
  queue.replay(executable);
  EXPECT_THAT(download(second), ElementsAre(80, 160, 240, 320));
}

TEST_P(RuntimeNativeRecording, TakesNativeCommandsAndKeepsTheirBuffers) {
  graph.begin_recording(queue);
  {
    const rt::buffer temporary(context, sizeof input);
    queue.fill(temporary, std::array{6, 7});
    queue.enqueue_native_command(native.copier(temporary, buffer));
  }
  graph.end_recording();
  const rt::executable_graph executable = graph.finalize();
  graph = new_graph(queue);
  queue.replay(executable);
  EXPECT_THAT(download(buffer), ElementsAre(6, 7, 6, 7));
}

TEST_P(RuntimeNativeRecording, IdsIncreaseAmongThoseOfOtherGraphs) {
  std::uint64_t last = graph.id();
  for (const bool is_native : {false, false, false, true, true, false, true}) {
    const rt::command_graph next(queue, {.native_recording = is_native});
    EXPECT_GT(next.id(), last);
    last = next.id();
  }
}

TEST_P(RuntimeNativeRecording, WhatItRefuses) {
  EXPECT_RT_ERROR(invalid, "no explicit nodes", graph.add_empty());
  EXPECT_RT_ERROR(invalid, "not been made and ended", graph.finalize());
  graph.begin_recording(queue);
  EXPECT_RT_ERROR(invalid, "not been made and ended", graph.finalize());
  EXPECT_RT_ERROR(invalid, "once, from one queue", graph.begin_recording(rt::queue(device)));
  const auto throws = [](const rt::interop_handle&) { throw std::domain_error("mine"); };
  EXPECT_THROW(queue.enqueue_native_command(throws), std::domain_error);
  graph.end_recording();
  EXPECT_RT_ERROR(invalid, "recording failed", graph.finalize());
  EXPECT_RT_ERROR(invalid, "once, from one queue", graph.begin_recording(queue));
  expect_the_queue_to_work();
}

TEST_P(RuntimeNativeRecording, EndsWithItsGraph) {
  graph.begin_recording(queue);
  queue.fill(buffer, 1);
  graph = new_graph(queue);
  expect_the_queue_to_work();
}

}  // namespace runtime_tests::native_commands
