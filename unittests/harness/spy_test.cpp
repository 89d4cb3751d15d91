// Spies on entry points.
#include <atomic>
#include <chrono>
#include <thread>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::spy_test {

using testing::Return;

class Spies : public MachineTest {
 protected:
  GPUMOCK_SPY(flush, clFlush);
};

TEST_F(Spies, SeeTypedArgumentsAndLetTheFakeRun) {
  GPUMOCK_SPY(retain, clRetainContext);
  EXPECT_CALL(retain, Call(context));
  EXPECT_REFCOUNT_DELTA(context, +1, keep(context), clRetainContext(context));
  EXPECT_EQ(call_count("clRetainContext"), 1U);
}

TEST_F(Spies, AnswerInPlaceOfTheFakeAndAreLogged) {
  EXPECT_CALL(flush, Call(queue))
      .WillOnce(Return(CL_OUT_OF_RESOURCES))
      .WillOnce(testing::DoDefault());
  EXPECT_EQ(clFlush(queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFlush(queue), CL_SUCCESS);
  const auto logged = calls("clFlush");
  ASSERT_EQ(logged.size(), 2U);
  EXPECT_EQ(logged[0].code, CL_OUT_OF_RESOURCES);
}

TEST_F(Spies, MayWrapTheFakeByEitherName) {
  fail("clFlush=-100");
  EXPECT_CALL(flush, Call)
      .WillOnce([&](cl_command_queue given) { return flush.original(given) - 1; })
      .WillOnce([](cl_command_queue given) { return clFlush(given) - 2; });
  EXPECT_EQ(clFlush(queue), -101);
  EXPECT_EQ(clFlush(queue), -102);
}

TEST_F(Spies, LeaveReportsAtTheApplicationsLine) {
  EXPECT_EQ(TRACE(clFlush(reinterpret_cast<cl_command_queue>(context))), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(story_of(take_only("invalid-handle")).at(0), traced("used at"));
}

TEST_F(Spies, TurnAnExceptionIntoAFindingAndCountTheCallOnce) {
  EXPECT_CALL(flush, Call).WillOnce([](cl_command_queue given) -> cl_int {
    clFlush(given);
    throw std::runtime_error("oops");
  });
  EXPECT_EQ(clFlush(queue), CL_OUT_OF_HOST_MEMORY);
  EXPECT_THAT(take_only("invalid-call").message, HasSubstr("oops"));
  EXPECT_EQ(call_count("clFlush"), 1U);
}

TEST_F(Spies, AreOneAFunctionAndEndWithTheirScope) {
  EXPECT_EQ(error_of([] { GPUMOCK_SPY(again, clFlush); }), "clFlush has a spy already");
  {
    GPUMOCK_SPY(finish, clFinish);
    ON_CALL(finish, Call).WillByDefault(Return(CL_OUT_OF_RESOURCES));
    EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  }
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
}

TEST_F(Spies, SeeExtensionFunctionsFetchedEarlier) {
  const auto create = EXTENSION_OF(all_platforms().at(0), clCreateCommandQueueWithPropertiesKHR);
  GPUMOCK_SPY(spy, clCreateCommandQueueWithPropertiesKHR);
  EXPECT_CALL(spy, Call(context, device, nullptr, nullptr));
  EXPECT_THAT(keep(create(context, device, nullptr, nullptr)), IsLive());
}

TEST_F(Spies, SeeEveryThread) {
  EXPECT_CALL(flush, Call).Times(400);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 100; ++i) clFlush(queue);
    });
  }
}

TEST_F(Spies, SeeTheCallsOfACallbackInsideTheirOwnFunction) {
  cl_mem outer = clCreateBuffer(context, 0, 1, nullptr, nullptr);
  cl_mem inner = clCreateBuffer(context, 0, 1, nullptr, nullptr);
  const auto release = [](cl_mem, void* other) { clReleaseMemObject(static_cast<cl_mem>(other)); };
  clSetMemObjectDestructorCallback(outer, release, inner);
  GPUMOCK_SPY(spy, clReleaseMemObject);
  EXPECT_CALL(spy, Call(outer));
  EXPECT_CALL(spy, Call(inner));
  clReleaseMemObject(outer);
  EXPECT_TRUE(eventually([] { return live<cl_mem>().empty(); }));
}

TEST_F(Spies, OutlastACallThatAnotherThreadIsIn) {
  std::atomic<int> stage = 0;
  std::jthread caller;
  {
    GPUMOCK_SPY(finish, clFinish);
    ON_CALL(finish, Call).WillByDefault([&](cl_command_queue) {
      stage = 1;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      return stage = 2;
    });
    caller = std::jthread([&] { clFinish(queue); });
    eventually([&] { return stage != 0; });
  }
  EXPECT_EQ(stage, 2);
}

}  // namespace gpumock::tests::spy_test
