// The call log and injected faults.

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::calls_test {

using Calls = MachineTest;

TEST_F(Calls, TheLogHasFunctionHandleAndCodeInOrder) {
  const size_t earlier = calls().size();
  clFlush(queue);
  EXPECT_FINDING("invalid-call", clEnqueueMarker(queue, nullptr));

  const auto logged = calls();
  ASSERT_EQ(logged.size(), earlier + 2);
  EXPECT_EQ(logged[earlier].function, "clFlush");
  EXPECT_EQ(logged[earlier].code, CL_SUCCESS);
  EXPECT_EQ(logged.back().function, "clEnqueueMarker");
  EXPECT_EQ(logged.back().handle, queue);
  EXPECT_EQ(logged.back().code, CL_INVALID_VALUE);
  EXPECT_THAT(error_of([] { calls("clFlsh"); }), HasSubstr("did you mean \"clFlush\"?"));
}

TEST_F(Calls, TheLogIsBoundedButTheCountIsNot) {
  for (int i = 0; i < 70'000; ++i) clFlush(queue);
  clFinish(queue);
  const auto logged = calls();
  EXPECT_EQ(logged.size(), 65'536U);
  EXPECT_EQ(logged.back().function, "clFinish");
  EXPECT_EQ(call_count("clFlush"), 70'000U);
}

TEST_F(Calls, ANumberedFaultCountsFromNowAndStrikesOnce) {
  clFlush(queue);
  fail("clFlush@2=CL_OUT_OF_RESOURCES");
  fail("clFlush@4=-9999");
  std::vector<cl_int> codes(5);
  for (cl_int& code : codes) code = clFlush(queue);
  EXPECT_EQ(codes, (std::vector{0, CL_OUT_OF_RESOURCES, 0, -9999, 0}));
}

TEST_F(Calls, AFaultHasNoEffectAndIsNoFinding) {
  fail("clCreateBuffer, clRetainContext, clEnqueueMarker, clSVMAlloc");
  for (int i = 0; i < 2; ++i) {
    cl_int error = CL_SUCCESS;
    EXPECT_EQ(clCreateBuffer(context, 0, 1, nullptr, &error), nullptr);
    EXPECT_EQ(error, CL_OUT_OF_HOST_MEMORY);
  }
  EXPECT_EQ(clSVMAlloc(context, 0, 1, 0), nullptr);
  EXPECT_REFCOUNT_DELTA(context, 0, clRetainContext(context));
  cl_event event = nullptr;
  EXPECT_EQ(clEnqueueMarker(queue, &event), CL_OUT_OF_HOST_MEMORY);
  EXPECT_EQ(event, nullptr);
  EXPECT_EQ(pending_commands(), 0U);
  EXPECT_EQ(live_objects().size(), 2U);
  EXPECT_THAT(findings(), IsEmpty());
}

}  // namespace gpumock::tests::calls_test
