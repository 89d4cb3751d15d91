#include <future>
#include <thread>

#include "unittests/mock_opencl/findings/support.hpp"
#include "unittests/support/bug_kinds.hpp"

namespace gpumock::tests {
namespace {

class Deadlock : public MachineTest {
 protected:
  void SetUp() override {
    MachineTest::SetUp();
    gate = keep(clCreateUserEvent(context, nullptr));
    clEnqueueMarkerWithWaitList(queue, 1, &gate, nullptr);
  }

  cl_event gate = nullptr;
};

TEST_F(Deadlock, NamesTheChainOfWaits) {
  // Other tests of this process may have left a thread behind.
  set_option("deadlock-ms", "1");
  label(gate, "never");
  cl_command_queue other = make_queue();
  cl_mem buffer = make_buffer();
  cl_event filled = nullptr;
  for (int i = 0; i < 100; ++i) clEnqueueMarkerWithWaitList(queue, UNLINKED);
  TRACE(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 8, 0, nullptr, &filled));
  const std::string fill = traced("fill enqueued at");
  clFlush(queue);
  clEnqueueBarrierWithWaitList(other, 1, &filled, nullptr);
  TRACE(clFinish(other));
  const Finding finding = take_only("deadlock");
  EXPECT_THAT(finding.message,
              testing::StartsWith("this call waits for the barrier on " + name_of(other) +
                                  ", which waits for the fill on " + name_of(queue) +
                                  ", which waits for the marker on " + name_of(queue) +
                                  ", which waits for " + name_of(gate) + ", which nothing"));
  EXPECT_EQ(story_of(finding)[0], traced("waited at"));
  EXPECT_EQ(story_of(finding)[2], fill);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(clFinish(other), CL_SUCCESS);
  clReleaseEvent(filled);
}

TEST_F(Deadlock, ABlockingReadThatFailedWritesNothingLater) {
  set_option("deadlock-ms", "1");
  char byte = 'x';
  EXPECT_FINDING("deadlock", EXPECT_NE(clEnqueueReadBuffer(queue, make_buffer(), CL_TRUE, 0, 1,
                                                           &byte, UNLINKED),
                                       CL_SUCCESS));
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(queue);
  EXPECT_EQ(byte, 'x');
}

TEST_F(Deadlock, NeedsNoTimeOutWhenEveryThreadWaits) {
  GPUMOCK_NEEDS_OPTIONS("deadlock-ms=86400000");
  clFinish(queue);
  EXPECT_THAT(take_only("deadlock").message, testing::EndsWith("has signalled or will"));
  std::thread second([&] {
    clWaitForEvents(1, &gate);
    clSetUserEventStatus(gate, CL_COMPLETE);
  });
  clFinish(queue);
  // If this thread gave up first, the other is not stuck while this one runs.
  allow_findings("invalid-call");
  clSetUserEventStatus(gate, CL_COMPLETE);
  second.join();
  EXPECT_THAT(take_findings(), testing::Contains(IsFinding("deadlock")));
}

TEST_F(Deadlock, WaitsForAnotherThreadUntilTheTimeOut) {
  set_option("deadlock-ms", "60");
  std::promise<void> reported;
  std::thread idler([&] { reported.get_future().wait(); });
  clFinish(queue);
  reported.set_value();
  idler.join();
  EXPECT_THAT(take_only("deadlock").message, HasSubstr("no other thread has helped in 60 ms"));
}

TEST_F(Deadlock, ALimitEndsAWaitBesideAThreadThatOnlyTicks) {
  set_option("deadlock-ms", "2");
  label(gate, "never");
  std::jthread ticker([](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  testing::internal::CaptureStderr();
  EXPECT_FINDING("deadlock", clFinish(queue));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::ContainsRegex("note: a call has long been waiting for .*never"));
}

TEST_F(Deadlock, IsNoneWhenAnotherThreadSignals) {
  std::thread helper([&] {
    eventually([] { return call_count("clFinish") != 0; });
    std::this_thread::sleep_for(std::chrono::milliseconds(120));
    clSetUserEventStatus(gate, CL_COMPLETE);
  });
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  helper.join();
}

TEST_F(Deadlock, IsNoneWhileACallbackMayStillSignal) {
  set_option("deadlock-ms", "1");
  cl_event marker = nullptr;
  clEnqueueMarkerWithWaitList(make_queue(), 0, nullptr, &marker);
  clSetEventCallback(
      keep(marker), CL_COMPLETE,
      [](cl_event, cl_int, void* user_event) {
        std::this_thread::sleep_for(std::chrono::milliseconds(120));
        clSetUserEventStatus(static_cast<cl_event>(user_event), CL_COMPLETE);
      },
      gate);
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
}

}  // namespace
}  // namespace gpumock::tests
