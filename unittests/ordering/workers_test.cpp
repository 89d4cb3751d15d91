// Commands that run on workers: what they race with, and what they let other threads do.
#include <atomic>
#include <thread>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests {
namespace {

class Workers : public MachineTest {
 protected:
  void SetUp() override {
    MachineTest::SetUp();
    other = make_queue();
    kernel = make_kernel("scale");
    const float factor = 2;
    clSetKernelArg(kernel, 1, sizeof factor, &factor);
  }

  // Over all of the buffer's 16 floats.
  void scale(cl_command_queue on, cl_mem buffer, cl_event after = nullptr,
             cl_event* done = nullptr) const {
    const std::size_t work_items = 16;
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &work_items, nullptr, after ? 1 : 0,
                           after ? &after : nullptr, done);
  }
  void finish_both() const {
    clFinish(queue);
    clFinish(other);
  }
  void count_launches() {
    stand_in("scale", [this](const Launch&, std::span<float>, float) { ++launches_run; });
  }

  cl_command_queue other = nullptr;
  cl_kernel kernel = nullptr;
  int launches_run = 0;
};

TEST_F(Workers, UnorderedStandInsRaceUnderEveryScheduleWhicheverIsAwaited) {
  count_launches();
  for (const char* schedule : {"eager", "lazy", "random"}) {
    for (cl_command_queue awaited : {queue, other, cl_command_queue{}}) {
      set_option("schedule", schedule);
      cl_mem buffer = make_buffer();
      scale(queue, buffer);
      scale(other, buffer);
      if (awaited) clFinish(awaited);
      EXPECT_THAT(take_only("race").message,
                  HasSubstr("kernel \"scale\" on " + name_of(other) + " writes bytes 0 to 63"));
      finish_both();
    }
  }
}

TEST_F(Workers, AStandInThatNobodyAwaitsRacesWithARead) {
  count_launches();
  cl_mem buffer = make_buffer();
  scale(queue, buffer);
  float values[16];
  EXPECT_FINDING("race",
                 clEnqueueReadBuffer(other, buffer, CL_TRUE, 0, sizeof values, values, UNLINKED));
}

TEST_F(Workers, OrderedStandInsAreStillPutOff) {
  count_launches();
  cl_mem buffer = make_buffer();
  cl_event first = nullptr;
  scale(queue, buffer, nullptr, &first);
  clFlush(queue);
  clEnqueueBarrierWithWaitList(other, 1, &first, nullptr);
  scale(other, buffer);
  scale(queue, make_buffer());
  EXPECT_EQ(launches_run, 0);
  finish_both();
  EXPECT_EQ(launches_run, 3);
  clReleaseEvent(first);
}

TEST_F(Workers, AStandInThatWaitsUnannouncedEndsAndFollowsTheHost) {
  set_option("schedule", "eager");
  std::atomic<int> flag = 0;
  stand_in("scale", [&](const Launch&, std::span<float> values, float) {
    while (flag.exchange(0) == 0) continue;
    ++values[0];
  });
  cl_mem buffer = make_buffer();
  float value = 0;
  for (int round = 1; round <= 20; ++round) {
    scale(queue, buffer);
    flag = 1;
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, UNLINKED);
    EXPECT_EQ(value, round);
  }

  scale(queue, buffer);
  clEnqueueReadBuffer(other, buffer, CL_TRUE, 0, sizeof value, &value, UNLINKED);
  flag = 1;
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);

  scale(queue, buffer);
  flag = 1;
  EXPECT_FINDING("race", {
    clEnqueueFillBuffer(other, buffer, &value, sizeof value, 0, 16 * sizeof value, UNLINKED);
    finish_both();
  });
}

TEST_F(Workers, AWaitingStandInFollowsWhatTheHostDidBeforeItEnded) {
  std::atomic<int> flag = 0;
  waiting_stand_in("scale", [&](const Launch&, std::span<float> values, float) {
    while (flag.exchange(0) == 0) continue;
    values[1] = values[0] + 1;
  });
  cl_mem buffer = make_buffer();
  for (const char* schedule : {"eager", "lazy", "random"}) {
    set_option("schedule", schedule);
    const float first = 5;
    float third = 0;
    scale(queue, buffer);
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 2 * sizeof third, sizeof third, &third, UNLINKED);
    clEnqueueWriteBuffer(other, buffer, CL_TRUE, 0, sizeof first, &first, UNLINKED);
    third = 7;
    flag = 1;
    float values[3]{};
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, UNLINKED);
    EXPECT_THAT(values, ElementsAre(5, 6, 7)) << schedule;
  }
}

TEST_F(Workers, UnderTheEagerScheduleAStandInHasRunWhenItsLaunchReturns) {
  set_option("schedule", "eager");
  stand_in("scale", [this](const Launch&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    ++launches_run;
  });
  scale(queue, make_buffer());
  EXPECT_EQ(launches_run, 1);
}

TEST_F(Workers, OneSeedRunsStandInsInOneOrder) {
  std::vector<float> order;
  stand_in("scale",
           [&](const Launch&, std::span<float>, float factor) { order.push_back(factor); });
  const cl_mem buffers[] = {make_buffer(), make_buffer()};
  const auto order_under = [&](const char* seed) {
    set_option("schedule", "random");
    set_option("seed", seed);
    for (int i = 0; i < 30; ++i) {
      const auto factor = static_cast<float>(i);
      clSetKernelArg(kernel, 1, sizeof factor, &factor);
      scale(i % 2 == 0 ? queue : other, buffers[i % 2]);
    }
    finish_both();
    return std::exchange(order, {});
  };
  const std::vector<float> first = order_under("7");
  for (int run = 1; run < 100; ++run) ASSERT_EQ(order_under("7"), first);
  EXPECT_NE(order_under("8"), first);
}

TEST_F(Workers, AnotherThreadCanCallWhileALongCopyRuns) {
  constexpr std::size_t size = 64 << 20;
  cl_mem from = clCreateBuffer(context, 0, size, nullptr, nullptr);
  cl_mem to = clCreateBuffer(context, 0, size, nullptr, nullptr);
  bool was_seen_running = false;
  // On a busy machine the watching thread may sleep through a whole copy.
  for (int attempt = 0; attempt < 50 && !was_seen_running; ++attempt) {
    cl_event copy = nullptr;
    cl_event gate = clCreateUserEvent(context, nullptr);
    clEnqueueCopyBuffer(queue, from, to, 0, 0, size, 1, &gate, &copy);
    std::thread watcher([&] {
      for (cl_int status = CL_QUEUED; status > CL_COMPLETE;) {
        clGetEventInfo(copy, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
        was_seen_running = was_seen_running || status == CL_RUNNING;
      }
    });
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
    watcher.join();
    clReleaseEvent(gate);
    clReleaseEvent(copy);
  }
  EXPECT_TRUE(was_seen_running);
  clReleaseMemObject(from);
  clReleaseMemObject(to);
}

}  // namespace
}  // namespace gpumock::tests
