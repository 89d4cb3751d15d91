// Command queues: creation, order, markers and barriers.
#include <gpumock/objects.hpp>

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::queue {
namespace {

using testing::IsEmpty;

using Properties = std::vector<cl_queue_properties>;

class ClQueue : public QueueTest {
 protected:
  cl_command_queue create(const Properties& properties) {
    return clCreateCommandQueueWithProperties(context, device, properties.data(), &error);
  }

  Event fill(cl_command_queue on, std::uint8_t value, cl_event after = nullptr) {
    Event done;
    EXPECT_OK(clEnqueueFillBuffer(on, buffer, &value, 1, 0, 16, after ? 1 : 0,
                                  after ? &after : nullptr, done.out()));
    return done;
  }

  Memory buffer = buffer_of(Bytes(16));
};

TEST_F(ClQueue, DescribesItself) {
  const Info info{clGetCommandQueueInfo, queue};
  EXPECT_EQ(info.get<cl_context>(CL_QUEUE_CONTEXT), context.get());
  EXPECT_EQ(info.get<cl_device_id>(CL_QUEUE_DEVICE), device);
  EXPECT_EQ(info.get<cl_uint>(CL_QUEUE_REFERENCE_COUNT), 1U);
  EXPECT_EQ(info.get<cl_command_queue_properties>(CL_QUEUE_PROPERTIES), 0U);
  EXPECT_THAT(info.bytes(CL_QUEUE_PROPERTIES_ARRAY), IsEmpty());
  info.expect_bad_queries_rejected(CL_QUEUE_CONTEXT);
}

TEST_F(ClQueue, ReturnsItsPropertiesAsGiven) {
  const Properties properties{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const Queue profiled = own(create(properties));
  const Info info{clGetCommandQueueInfo, profiled};
  EXPECT_EQ(info.get<cl_command_queue_properties>(CL_QUEUE_PROPERTIES), properties[1]);
  EXPECT_EQ(info.list<cl_queue_properties>(CL_QUEUE_PROPERTIES_ARRAY), properties);

  const Queue plain = own(create({0}));
  EXCEPT_ON(nvidia, "forgets an empty list of properties") {
    EXPECT_EQ(
        Info(clGetCommandQueueInfo, plain).list<cl_queue_properties>(CL_QUEUE_PROPERTIES_ARRAY),
        Properties{0});
  }
}

TEST_F(ClQueue, RejectsBadArguments) {
  EXPECT_REJECTED(CL_INVALID_DEVICE,
                  clCreateCommandQueueWithProperties(context, nullptr, nullptr, &error));
  EXCEPT_ON(nvidia, "ignores unknown properties") { EXPECT_BAD_VALUE(create({0x7FFF, 1, 0})); }
  EXPECT_BAD_VALUE(create({CL_QUEUE_PROPERTIES, 1 << 20, 0}));
  EXCEPT_ON(nvidia, "accepts a repeated property") {
    EXPECT_BAD_VALUE(create({CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0}));
  }
  EXCEPT_ON(pocl, "accepts device-side properties for a host queue") {
    EXPECT_BAD_VALUE(create({CL_QUEUE_SIZE, 4096, 0}));
    EXPECT_BAD_VALUE(create({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE_DEFAULT, 0}));
  }
}

TEST_F(ClQueue, IsCounted) {
  EXPECT_REFCOUNT_DELTA(queue.get(), +1, EXPECT_OK(clRetainCommandQueue(queue)));
  EXPECT_REFCOUNT_DELTA(queue.get(), -1, EXPECT_OK(clReleaseCommandQueue(queue)));
}

TEST_F(ClQueue, InOrderHoldsLaterCommandsBehindABlockedOne) {
  const Event gate = make_user_event();
  const Event first = fill(queue, 1, gate);
  const Event second = fill(queue, 2);
  EXPECT_OK(clFlush(queue));
  EXPECT_GT(status_of(second), CL_RUNNING);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(status_of(first), CL_COMPLETE);
  EXPECT_EQ(status_of(second), CL_COMPLETE);
  EXPECT_EQ(contents_of(buffer), Bytes(16, 2));
}

TEST_F(ClQueue, WaitsForAnotherQueuesEvent) {
  const Queue other = make_queue(context);
  const Event gate = make_user_event();
  const Event first = fill(other, 1, gate);
  EXPECT_OK(clFlush(other));
  const Event second = fill(queue, 2, first);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(contents_of(buffer), Bytes(16, 2));
  EXPECT_EQ(status_of(first), CL_COMPLETE);
}

TEST_F(ClQueue, FinishesItsWorkAfterItIsReleased) {
  Queue other = make_queue(context);
  const Event done = fill(other, 9);
  other.reset();
  EXPECT_OK(clWaitForEvents(1, done.address()));
  EXPECT_EQ(contents_of(buffer), Bytes(16, 9));
}

TEST_F(ClQueue, MarkersAndBarriersCheckTheirWaitLists) {
  const Context other = make_context();
  const Event foreign = own(clCreateUserEvent(other, &error));
  EXPECT_OK(clSetUserEventStatus(foreign, CL_COMPLETE));
  const Event done = fill(queue, 1);
  cl_event null_event = nullptr;
  for (const auto enqueue : {clEnqueueMarkerWithWaitList, clEnqueueBarrierWithWaitList}) {
    EXPECT_REJECTED(CL_INVALID_EVENT_WAIT_LIST, enqueue(queue, 1, nullptr, nullptr));
    EXPECT_REJECTED(CL_INVALID_EVENT_WAIT_LIST, enqueue(queue, 0, done.address(), nullptr));
    EXCEPT_ON(nvidia, "calls a null event in a wait list a bad event") {
      EXPECT_REJECTED(CL_INVALID_EVENT_WAIT_LIST, enqueue(queue, 1, &null_event, nullptr));
    }
    EXPECT_WRONG_CONTEXT(enqueue(queue, 1, foreign.address(), nullptr));
  }
}

class ClOutOfOrderQueue : public ClQueue {
 protected:
  void SetUp() override {
    NEEDS_FEATURE(queues_support(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), "out-of-order queues");
    unordered = make_queue(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    gate = make_user_event();
  }

  // Opens the gate, which must have held `last` back until now.
  void expect_held_back(cl_event last) {
    EXPECT_OK(clFlush(unordered));
    EXPECT_GT(status_of(last), CL_COMPLETE);
    EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_OK(clWaitForEvents(1, &last));
  }

  Queue unordered;
  Event gate;
};

TEST_F(ClOutOfOrderQueue, FollowsWaitLists) {
  const Event first = fill(unordered, 1, gate);
  expect_held_back(fill(unordered, 2, first));
  EXPECT_EQ(contents_of(buffer), Bytes(16, 2));
}

TEST_F(ClOutOfOrderQueue, MarkerWithoutAListWaitsForEverythingBefore) {
  const Event first = fill(unordered, 1, gate);
  Event marker;
  EXPECT_OK(clEnqueueMarkerWithWaitList(unordered, 0, nullptr, marker.out()));
  EXPECT_EQ(type_of(marker), cl_command_type{CL_COMMAND_MARKER});
  expect_held_back(marker);
  EXPECT_EQ(status_of(first), CL_COMPLETE);
}

TEST_F(ClOutOfOrderQueue, MarkerWaitsForItsList) {
  Event marker;
  EXPECT_OK(clEnqueueMarkerWithWaitList(unordered, 1, gate.address(), marker.out()));
  expect_held_back(marker);
}

TEST_F(ClOutOfOrderQueue, BarrierWithoutAListSeparatesBeforeFromAfter) {
  const Event first = fill(unordered, 1, gate);
  Event barrier;
  EXPECT_OK(clEnqueueBarrierWithWaitList(unordered, 0, nullptr, barrier.out()));
  EXPECT_EQ(type_of(barrier), cl_command_type{CL_COMMAND_BARRIER});
  expect_held_back(fill(unordered, 2));
  EXPECT_EQ(contents_of(buffer), Bytes(16, 2));
}

TEST_F(ClOutOfOrderQueue, BarrierHoldsLaterCommandsBehindItsList) {
  EXPECT_OK(clEnqueueBarrierWithWaitList(unordered, 1, gate.address(), nullptr));
  expect_held_back(fill(unordered, 3));
  EXPECT_EQ(contents_of(buffer), Bytes(16, 3));
}

TEST_F(ClOutOfOrderQueue, FinishWaitsForEveryCommand) {
  const Event filled = fill(unordered, 1, gate);
  const Memory other = make_buffer(4);
  Event written;
  EXPECT_OK(
      clEnqueueWriteBuffer(unordered, other, CL_FALSE, 0, 4, "abc", 0, nullptr, written.out()));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(unordered));
  EXPECT_EQ(status_of(filled), CL_COMPLETE);
  EXPECT_EQ(status_of(written), CL_COMPLETE);
}

}  // namespace
}  // namespace gpumock::conformance::queue
