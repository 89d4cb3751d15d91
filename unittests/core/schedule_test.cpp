// When commands run, and on which threads.
#include <unistd.h>

#include <array>
#include <atomic>
#include <set>
#include <thread>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::schedule_test {

class Schedule : public MachineTest {
 protected:
  // Its effect shows in `word` with no call, and so with no wait or poll.
  cl_event enqueue_store(cl_int& word, cl_command_queue on = nullptr) {
    const cl_int one = 1;
    cl_event event = nullptr;
    clEnqueueSVMMemFill(on ? on : queue, &word, &one, sizeof one, sizeof one, 0, nullptr, &event);
    return keep(event);
  }

  // The order in which an out-of-order queue runs eight launches.
  std::vector<size_t> order_of_launches() {
    cl_kernel kernel = make_kernel("sample");
    cl_sampler sampler = keep(clCreateSamplerWithProperties(context, nullptr, nullptr));
    clSetKernelArg(kernel, 0, sizeof sampler, &sampler);
    queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const size_t earlier = launches().size();
    for (size_t size = 1; size <= 8; ++size) launch(kernel, size);
    clFinish(queue);

    std::vector<size_t> order;
    const auto all = launches();
    for (size_t i = earlier; i < all.size(); ++i) order.push_back(all[i].work_items());
    return order;
  }

  cl_int first = 0;
  cl_int second = 0;
};

TEST_F(Schedule, EagerRunsACommandAsSoonAsItMay) {
  set_option("schedule", "eager");
  // More than a word, which would come late.
  std::array<char, 16> bytes{};
  const auto fill = [&](char value) {
    clEnqueueSVMMemFill(queue, bytes.data(), &value, 1, bytes.size(), 0, nullptr, nullptr);
  };
  fill(1);
  EXPECT_EQ(bytes[0], 1);

  cl_event gate = keep(clCreateUserEvent(context, nullptr));
  clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr);
  fill(2);
  EXPECT_EQ(bytes[0], 1);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(bytes[0], 2);
}

TEST_F(Schedule, LazyRunsOnlyWhatAWaitNeeds) {
  set_option("schedule", "lazy");
  cl_event event = enqueue_store(first);
  enqueue_store(second);
  clFlush(queue);
  EXPECT_EQ(first, 0);
  clWaitForEvents(1, &event);
  EXPECT_EQ(first, 1);
  EXPECT_EQ(second, 0);
  clFinish(queue);
  EXPECT_EQ(second, 1);
}

TEST_F(Schedule, LazyLetsPollingEndButNotAtOnce) {
  set_option("schedule", "lazy");
  cl_event event = enqueue_store(first);
  clFlush(queue);
  EXPECT_EQ(status_of(event), CL_SUBMITTED);
  EXPECT_EQ(status_of(event), CL_SUBMITTED);
  EXPECT_EQ(status_of(event), CL_COMPLETE);
  EXPECT_EQ(first, 1);
}

TEST_F(Schedule, LazyRunsFlushedWorkThatLeadsToACallbackOnADriverThread) {
  set_option("schedule", "lazy");
  std::atomic<pid_t> thread = 0;
  const auto note_thread = [](cl_event, cl_int, void* data) {
    *static_cast<std::atomic<pid_t>*>(data) = gettid();
  };
  clSetEventCallback(enqueue_store(first), CL_COMPLETE, note_thread, &thread);
  EXPECT_EQ(first, 0);
  clFlush(queue);
  ASSERT_TRUE(eventually([&] { return thread != 0; }));
  EXPECT_EQ(first, 1);
  EXPECT_NE(thread, gettid());
}

TEST_F(Schedule, LazyRunsPendingWorkAfterTheIdleTime) {
  set_option("schedule", "lazy");
  set_option("idle-ms", "1");
  enqueue_store(first);
  ASSERT_TRUE(eventually([] { return pending_commands() == 0; }));
  EXPECT_EQ(first, 1);
}

TEST_F(Schedule, LazyReversesUnorderedCommands) {
  set_option("schedule", "lazy");
  EXPECT_EQ(order_of_launches(), (std::vector<size_t>{8, 7, 6, 5, 4, 3, 2, 1}));
}

TEST_F(Schedule, ManualRunsOneCommandAStepOldestFirst) {
  set_option("schedule", "manual");
  cl_event event = enqueue_store(first);
  enqueue_store(second, make_queue());
  cl_event gate = keep(clCreateUserEvent(context, nullptr));
  clEnqueueMarkerWithWaitList(queue, 1, &gate, nullptr);
  for (int i = 0; i < 10; ++i) EXPECT_EQ(status_of(event), CL_QUEUED);

  EXPECT_TRUE(step());
  EXPECT_EQ(first, 1);
  EXPECT_EQ(second, 0);
  EXPECT_EQ(run_pending(), 1U);
  EXPECT_EQ(pending_commands(), 1U);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(run_pending(), 1U);
  EXPECT_FALSE(step());
}

TEST_F(Schedule, RandomRepeatsItselfForOneSeed) {
  set_option("schedule", "random");
  std::set<std::vector<size_t>> orders;
  for (const char* seed : {"1", "2", "3", "4", "5", "6"}) {
    set_option("seed", seed);
    const auto order = order_of_launches();
    EXPECT_EQ(std::set(order.begin(), order.end()).size(), 8U);
    set_option("seed", seed);
    EXPECT_EQ(order_of_launches(), order);
    orders.insert(order);
  }
  EXPECT_GT(orders.size(), 1U);
}

TEST_F(Schedule, ThreadsThatShareAQueueEachGetTheirOwnBytes) {
  for (const char* schedule : {"eager", "lazy", "random", "manual"}) {
    set_option("schedule", schedule);
    std::atomic<int> right = 0;
    const auto work = [&](cl_int start) {
      for (cl_int value = start; value < start + 100; ++value) {
        cl_mem buffer = clCreateBuffer(context, 0, buffer_size, nullptr, nullptr);
        clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, buffer_size, UNLINKED);
        right += contents_of(buffer).back() == value ? 1 : 0;
        clReleaseMemObject(buffer);
      }
    };
    std::vector<std::jthread> threads(4);
    cl_int start = 0;
    for (std::jthread& thread : threads) thread = std::jthread(work, start += 1000);
    threads.clear();
    EXPECT_EQ(right, 400) << schedule;
  }
}

TEST_F(Schedule, AWaitLetsAnotherThreadEndIt) {
  cl_event gate = keep(clCreateUserEvent(context, nullptr));
  clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr);
  enqueue_store(first);
  const std::jthread opener([&] {
    eventually([] { return call_count("clFinish") == 1; });
    clSetUserEventStatus(gate, CL_COMPLETE);
  });
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  EXPECT_EQ(first, 1);
}

TEST_F(Schedule, AChainOfAHundredThousandCommandsRunsInOrder) {
  set_option("schedule", "manual");
  cl_command_queue unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = make_buffer();
  cl_event last = nullptr;
  clEnqueueMarker(unordered, &last);
  for (cl_int value = 1; value <= 100'000; ++value) {
    cl_event previous = last;
    clEnqueueFillBuffer(unordered, buffer, &value, 4, 0, 4, 1, &previous, &last);
    clReleaseEvent(previous);
  }
  EXPECT_EQ(pending_commands(), 100'001U);
  set_option("schedule", "lazy");
  EXPECT_EQ(clWaitForEvents(1, &last), CL_SUCCESS);
  clReleaseEvent(last);
  EXPECT_EQ(contents_of(buffer).front(), 100'000);
}

}  // namespace gpumock::tests::schedule_test
