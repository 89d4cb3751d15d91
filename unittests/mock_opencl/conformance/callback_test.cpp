// Callbacks for events, destruction and builds.
#include <gpumock/calls.hpp>

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::callback {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

// The user data of a callback that says which one it is.
struct Tag {
  CallbackLog* log;
  std::intptr_t value;
};

template <typename Handle>
void CL_CALLBACK record_tag(Handle, void* data) {
  const auto* tag = static_cast<Tag*>(data);
  tag->log->record(tag->value);
}

void CL_CALLBACK record_status(cl_event, cl_int status, void* log) {
  static_cast<CallbackLog*>(log)->record(status);
}

class ClCallback : public QueueTest {
 protected:
  Event write_after(cl_event gate) {
    Event done;
    EXPECT_OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, "abc", 1, &gate, done.out()));
    return done;
  }

  static void CL_CALLBACK record_build(cl_program program, void* data) {
    auto* test = static_cast<ClCallback*>(data);
    test->log.record(Info{clGetProgramBuildInfo, program, test->device}.get<cl_build_status>(
        CL_PROGRAM_BUILD_STATUS));
  }

  CallbackLog log;
  Tag first{&log, 1};
  Tag second{&log, 2};
  Memory buffer = make_buffer(4);
};

TEST_F(ClCallback, ComesOnceForEachStatusOfAnEvent) {
  const Event gate = make_user_event();
  const Event done = write_after(gate);
  for (const cl_int status : {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_COMPLETE}) {
    EXPECT_OK(clSetEventCallback(done, status, record_status, &log));
  }
  EXPECT_THAT(log.so_far(), Not(Contains(CL_COMPLETE)));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
  EXPECT_THAT(log.await(4),
              UnorderedElementsAre(CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_COMPLETE));
}

TEST_F(ClCallback, ComesForAnEventThatIsAlreadyComplete) {
  const Event gate = make_user_event();
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clSetEventCallback(gate, CL_COMPLETE, record_status, &log));
  EXPECT_THAT(log.await(1), ElementsAre(CL_COMPLETE));
}

TEST_F(ClCallback, ComesAfterAFlushAloneAndMayUseItsReleasedEvent) {
  const Event gate = make_user_event();
  const auto record_type = [](cl_event event, cl_int, void* data) {
    static_cast<CallbackLog*>(data)->record(type_of(event));
  };
  EXPECT_OK(clSetEventCallback(write_after(gate), CL_COMPLETE, record_type, &log));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFlush(queue));
  EXPECT_THAT(log.await(1), ElementsAre(CL_COMMAND_WRITE_BUFFER));
}

TEST_F(ClCallback, GetsTheErrorOfAFailedCommand) {
  SKIP_ON(pocl | nvidia, "calls no callback for a failed command, or passes it CL_COMPLETE");
  const Event gate = make_user_event();
  const Event done = write_after(gate);
  EXPECT_OK(clSetEventCallback(done, CL_COMPLETE, record_status, &log));
  EXPECT_OK(clSetUserEventStatus(gate, -77));
  EXPECT_CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, done.address()));
  EXPECT_THAT(log.await(1), ElementsAre(testing::Lt(0)));
  queue.reset();
}

TEST_F(ClCallback, MayOpenAGateForLaterWork) {
  const Event start = make_user_event();
  const Event gate = make_user_event();
  const Event done = write_after(start);
  const auto open = [](cl_event, cl_int, void* event) {
    EXPECT_OK(clSetUserEventStatus(static_cast<cl_event>(event), CL_COMPLETE));
  };
  EXPECT_OK(clSetEventCallback(done, CL_COMPLETE, open, gate.get()));
  const Event later = write_after(gate);
  EXPECT_OK(clSetUserEventStatus(start, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(status_of(later), CL_COMPLETE);
}

TEST_F(ClCallback, ForDestroyedMemoryComesLastRegisteredFirst) {
  Memory part = make_sub_buffer(buffer, {0, 4});
  EXPECT_OK(clSetMemObjectDestructorCallback(buffer, record_tag<cl_mem>, &first));
  EXPECT_OK(clSetMemObjectDestructorCallback(buffer, record_tag<cl_mem>, &second));
  buffer.reset();
  EXPECT_THAT(log.so_far(), IsEmpty());
  part.reset();
  EXPECT_THAT(log.await(2), ElementsAre(2, 1));
}

TEST_F(ClCallback, ForDestroyedMemoryWaitsForItsCommands) {
  const Event gate = make_user_event();
  write_after(gate);
  EXPECT_OK(clSetMemObjectDestructorCallback(buffer, record_tag<cl_mem>, &first));
  buffer.reset();
  EXPECT_THAT(log.so_far(), IsEmpty());
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
  EXPECT_THAT(log.await(1), ElementsAre(1));
}

TEST_F(ClCallback, ForADestroyedContextComesAfterItsLastChild) {
  EXPECT_OK(clSetContextDestructorCallback(context, record_tag<cl_context>, &first));
  EXPECT_OK(clSetContextDestructorCallback(context, record_tag<cl_context>, &second));
  context.reset();
  queue.reset();
  EXPECT_THAT(log.so_far(), IsEmpty());
  buffer.reset();
  EXPECT_THAT(log.await(2), ElementsAre(2, 1));
}

TEST_F(ClCallback, SeesTheOutcomeOfABuildACompilationAndALink) {
  const char* source = "kernel void nothing() {}";
  const Program built = make_program(source);
  EXPECT_OK(clBuildProgram(built, 0, nullptr, "", record_build, this));
  log.await(1);
  const Program compiled = make_program(source);
  EXPECT_OK(clCompileProgram(compiled, 0, nullptr, "", 0, nullptr, nullptr, record_build, this));
  log.await(2);
  const Program linked = own(
      clLinkProgram(context, 0, nullptr, "", 1, compiled.address(), record_build, this, &error));
  EXPECT_THAT(log.await(3), ElementsAre(CL_BUILD_SUCCESS, CL_BUILD_SUCCESS, CL_BUILD_SUCCESS));
}

TEST_F(ClCallback, SeesAFailedBuild) {
  if (on_fake("opencl")) expect_finding("invalid-call");
  const Program program = make_program("not a program");
  // A driver that builds in the background cannot know the outcome when the call returns.
  EXPECT_THAT(clBuildProgram(program, 0, nullptr, "", record_build, this),
              AnyOf(CL_SUCCESS, CL_BUILD_PROGRAM_FAILURE));
  EXPECT_THAT(log.await(1), ElementsAre(CL_BUILD_ERROR));
}

TEST_F(ClCallback, OfAContextHearsOfAFailedAllocation) {
  GPUMOCK_NEEDS_FAKE();
  const auto note = [](const char* message, const void*, std::size_t, void* data) {
    EXPECT_THAT(message, testing::HasSubstr("CL_OUT_OF_RESOURCES"));
    static_cast<CallbackLog*>(data)->record(1);
  };
  const Context watched = own(clCreateContext(nullptr, 1, &device, note, &log, &error));
  fail("clCreateBuffer=CL_OUT_OF_RESOURCES");
  EXPECT_EQ(clCreateBuffer(watched, 0, 4, nullptr, &error), nullptr);
  EXPECT_THAT(log.await(1), ElementsAre(1));
}

TEST_F(ClCallback, MustBeAFunctionForAKnownStatus) {
  const Event gate = make_user_event();
  EXPECT_BAD_VALUE(clSetEventCallback(gate, CL_COMPLETE, nullptr, nullptr));
  EXPECT_BAD_VALUE(clSetEventCallback(gate, CL_QUEUED, record_status, &log));
  EXPECT_BAD_VALUE(clSetMemObjectDestructorCallback(buffer, nullptr, nullptr));
  EXPECT_BAD_VALUE(clSetContextDestructorCallback(context, nullptr, nullptr));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

}  // namespace
}  // namespace gpumock::conformance::callback
