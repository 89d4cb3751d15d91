// Events, user events, the spread of failure, and profiling.
#include <thread>

#include <gpumock/objects.hpp>

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::event {
namespace {

class ClEvent : public QueueTest {
 protected:
  cl_int try_write(cl_uint count, const cl_event* after, cl_event* done) {
    return clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, "abc", count, after, done);
  }
  Event write(const std::vector<cl_event>& after = {}) {
    Event done;
    EXPECT_OK(try_write(after.size(), after.empty() ? nullptr : after.data(), done.out()));
    return done;
  }

  const Bytes written = bytes_at("abc", 4);
  Memory buffer = buffer_of(Bytes(4));
};

TEST_F(ClEvent, DescribesItself) {
  const Event done = write();
  EXPECT_OK(clWaitForEvents(1, done.address()));
  const Info info{clGetEventInfo, done};
  EXPECT_EQ(info.get<cl_command_queue>(CL_EVENT_COMMAND_QUEUE), queue.get());
  EXPECT_EQ(info.get<cl_context>(CL_EVENT_CONTEXT), context.get());
  EXPECT_EQ(info.get<cl_int>(CL_EVENT_COMMAND_EXECUTION_STATUS), CL_COMPLETE);
  EXPECT_GE(info.get<cl_uint>(CL_EVENT_REFERENCE_COUNT), 1U);
  info.expect_bad_queries_rejected(CL_EVENT_CONTEXT);
}

TEST_F(ClEvent, CompletesWhileItIsPolled) {
  const Event done = write();
  EXPECT_OK(clFlush(queue));
  for (cl_int last = CL_QUEUED; last > CL_COMPLETE; std::this_thread::yield()) {
    const cl_int now = status_of(done);
    ASSERT_LE(now, last);
    last = now;
  }
  EXPECT_EQ(status_of(done), CL_COMPLETE);
}

TEST_F(ClEvent, MayBeReleasedWhileCommandsNeedIt) {
  const Event gate = make_user_event();
  const Event second = write({write({gate})});
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clWaitForEvents(1, second.address()));
  EXPECT_EQ(contents_of(buffer), written);
}

TEST_F(ClEvent, CommandWaitsForItsWholeList) {
  const Event first = make_user_event();
  const Event second = make_user_event();
  const Event done = write({first, second});
  EXPECT_OK(clSetUserEventStatus(first, CL_COMPLETE));
  EXPECT_OK(clFlush(queue));
  EXPECT_GT(status_of(done), CL_RUNNING);
  EXPECT_OK(clSetUserEventStatus(second, CL_COMPLETE));
  EXPECT_EQ(contents_of(buffer), written);
}

TEST_F(ClEvent, RejectedCommandReturnsNoEventAndDoesNothing) {
  const Event gate = make_user_event();
  const Context other = make_context();
  const Event foreign = own(clCreateUserEvent(other, &error));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clSetUserEventStatus(foreign, CL_COMPLETE));
  const cl_event with_null[] = {gate, nullptr};
  cl_event done = nullptr;
  EXPECT_REJECTED(CL_INVALID_EVENT_WAIT_LIST, try_write(1, nullptr, &done));
  EXPECT_REJECTED(CL_INVALID_EVENT_WAIT_LIST, try_write(0, gate.address(), &done));
  EXCEPT_ON(nvidia, "calls a null event in a wait list a bad event") {
    EXPECT_REJECTED(CL_INVALID_EVENT_WAIT_LIST, try_write(2, with_null, &done));
  }
  EXPECT_WRONG_CONTEXT(try_write(1, foreign.address(), &done));
  EXPECT_EQ(done, nullptr);
  EXPECT_EQ(contents_of(buffer), Bytes(4));

  const cl_event mixed[] = {gate, foreign};
  EXPECT_REJECTED(CL_INVALID_EVENT, clWaitForEvents(2, with_null));
  EXCEPT_ON(nvidia, "waits for events of different contexts") {
    EXPECT_WRONG_CONTEXT(clWaitForEvents(2, mixed));
  }
}

using ClUserEvent = ClEvent;

TEST_F(ClUserEvent, DescribesItself) {
  const Event gate = make_user_event();
  const Info info{clGetEventInfo, gate};
  EXPECT_EQ(info.get<cl_command_queue>(CL_EVENT_COMMAND_QUEUE), nullptr);
  EXPECT_EQ(info.get<cl_context>(CL_EVENT_CONTEXT), context.get());
  EXPECT_EQ(type_of(gate), cl_command_type{CL_COMMAND_USER});
  EXPECT_EQ(status_of(gate), CL_SUBMITTED);
  EXPECT_REFCOUNT_DELTA(gate.get(), +1, EXPECT_OK(clRetainEvent(gate)));
  EXPECT_REFCOUNT_DELTA(gate.get(), -1, EXPECT_OK(clReleaseEvent(gate)));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(status_of(gate), CL_COMPLETE);
}

TEST_F(ClUserEvent, TakesOneFinalStatus) {
  SKIP_ON(nvidia, "accepts any status, and a second one");
  const Event gate = make_user_event();
  EXPECT_BAD_VALUE(clSetUserEventStatus(gate, CL_RUNNING));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_REJECTED(CL_INVALID_OPERATION, clSetUserEventStatus(gate, -1));
  EXPECT_EQ(status_of(gate), CL_COMPLETE);
  EXPECT_REJECTED(CL_INVALID_EVENT, clSetUserEventStatus(write(), CL_COMPLETE));
}

TEST_F(ClUserEvent, IsSetByAnotherThreadWhileThisOneWaits) {
  const Event gate = make_user_event();
  const Event done = write({gate});
  std::thread opener([&] { EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE)); });
  EXPECT_OK(clWaitForEvents(1, done.address()));
  opener.join();
  EXPECT_EQ(contents_of(buffer), written);
}

TEST_F(ClUserEvent, FailureEndsTheCommandsThatDependOnIt) {
  const Event gate = make_user_event();
  const Event first = write({gate});
  const Event second = write({first});
  EXPECT_OK(clSetUserEventStatus(gate, -77));
  EXPECT_EQ(status_of(gate), -77);
  EXCEPT_ON(nvidia, "reports no error from a wait for the failed user event itself") {
    EXPECT_CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, gate.address()));
  }
  for (cl_event failed : {first.get(), second.get()}) {
    EXPECT_CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &failed));
    EXPECT_LT(status_of(failed), 0);
  }
  // What a queue does after a failure is the driver's choice, so a new one reads the buffer.
  queue = make_queue(context);
  EXPECT_EQ(contents_of(buffer), Bytes(4));
}

TEST_F(ClUserEvent, FailureEndsABlockingCommand) {
  SKIP_ON(nvidia, "returns the failed event's own status");
  SKIP_ON(pocl, "never ends a command that waits for an event which had failed before");
  const Queue doomed = make_queue(context);
  const Event gate = make_user_event();
  EXPECT_OK(clSetUserEventStatus(gate, -77));
  Bytes host(4, 9);
  EXPECT_CODE(
      CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
      clEnqueueReadBuffer(doomed, buffer, CL_TRUE, 0, 4, host.data(), 1, gate.address(), nullptr));
  EXPECT_EQ(host, Bytes(4, 9));
}

class ClProfiling : public ClEvent {
 protected:
  ClProfiling() { queue = make_queue(context, CL_QUEUE_PROFILING_ENABLE); }

  static cl_int try_query(cl_event event) {
    cl_ulong time = 0;
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr);
  }
};

TEST_F(ClProfiling, TimesFollowTheOrderOfStatesAndCommands) {
  const Event first = write();
  const Event second = write();
  EXPECT_OK(clFinish(queue));
  const Info earlier{clGetEventProfilingInfo, first};
  const Info later{clGetEventProfilingInfo, second};
  cl_ulong last = 0;
  for (const cl_profiling_info name :
       {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START,
        CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_COMPLETE}) {
    const auto time = earlier.get<cl_ulong>(name);
    EXPECT_LE(last, time) << "query 0x" << std::hex << name;
    last = time;
  }
  EXPECT_LE(earlier.get<cl_ulong>(CL_PROFILING_COMMAND_END),
            later.get<cl_ulong>(CL_PROFILING_COMMAND_START));
  earlier.expect_bad_queries_rejected(CL_PROFILING_COMMAND_END);
}

TEST_F(ClProfiling, IsNotAvailableUntilTheCommandEnds) {
  const Event gate = make_user_event();
  const Event done = write({gate});
  EXCEPT_ON(nvidia, "gives times for an unfinished command") {
    EXPECT_CODE(CL_PROFILING_INFO_NOT_AVAILABLE, try_query(done));
  }
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
  EXPECT_OK(try_query(done));
  EXPECT_REJECTED(CL_PROFILING_INFO_NOT_AVAILABLE, try_query(gate));
}

TEST_F(ClProfiling, NeedsAQueueThatProfiles) {
  queue = make_queue(context);
  const Event done = write();
  EXPECT_OK(clFinish(queue));
  EXPECT_REJECTED(CL_PROFILING_INFO_NOT_AVAILABLE, try_query(done));
}

}  // namespace
}  // namespace gpumock::conformance::event
