// The matchers, and expected findings that do come.
#include <gtest/gtest-spi.h>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::matchers_test {

using Matchers = MachineTest;

TEST_F(Matchers, CountsAreTheApplicationsAndCostNoCall) {
  const size_t calls_before = calls().size();
  EXPECT_THAT(context, HasRefcount(1));
  EXPECT_THAT(context, testing::Not(HasRefcount(testing::Gt(1))));
  EXPECT_EQ(calls().size(), calls_before);
  EXPECT_REFCOUNT_DELTA(context, +1, clRetainContext(context));
  EXPECT_REFCOUNT_DELTA(context, -1, clReleaseContext(context));
  EXPECT_NONFATAL_FAILURE(EXPECT_REFCOUNT_DELTA(context, +1, clFlush(queue)),
                          "the count went from 1 to 1, not to 2");
}

TEST_F(Matchers, AnUnknownValueIsNeitherLiveNorReleased) {
  EXPECT_FALSE(testing::Value(this, IsLive()));
  EXPECT_FALSE(testing::Value(this, IsReleased()));
}

TEST_F(Matchers, CountingAValueThatIsNoHandleIsAnError) {
  for (const std::uintptr_t value : {0, 0xbad}) {
    EXPECT_THAT(error_of([&] { refcount(reinterpret_cast<cl_mem>(value)); }),
                HasSubstr("is no cl_mem of a fake driver"));
  }
}

TEST_F(Matchers, LiveObjectsAreListedByKindOldestFirst) {
  cl_mem first = make_buffer();
  cl_mem second = make_image();
  const auto objects = live<cl_mem>();
  ASSERT_EQ(objects.size(), 2U);
  EXPECT_EQ(objects[0].handle, first);
  EXPECT_EQ(objects[1].handle, second);
  EXPECT_EQ(testing::PrintToString(objects[0]),
            "cl_mem " + number_of(first) + " (64 bytes) with count 1");
  EXPECT_EQ(live<cl_context>().at(0).holds, 3U);
  EXPECT_THAT(live<cl_event>(), IsEmpty());
}

TEST_F(Matchers, AStatementTakesOnlyTheFindingThatItExpects) {
  EXPECT_FINDING(IsFinding("invalid-call", HasSubstr("event is null")),
                 clEnqueueMarker(queue, nullptr), clCreatePipe(context, 0, 4, 4, nullptr, nullptr));
  EXPECT_NONFATAL_FAILURE(EXPECT_FINDING("unsupported-call", clFlush(queue)), "no new finding");
  take_only("unsupported-call");
}

TEST_F(Matchers, AStatementDoesNotExcuseAnEarlierFindingThatFoldsWithItsOwn) {
  set_option("stacks", "off");
  clEnqueueMarker(queue, nullptr);
  EXPECT_FINDING("invalid-call", clEnqueueMarker(queue, nullptr));
  take_only("invalid-call");
}

TEST_F(Matchers, ExpectedAndAllowedFindingsPass) {
  expect_finding("invalid-call");
  allow_findings("unsupported-call");
  allow_findings("double-release");
  EXPECT_EQ(clEnqueueMarker(queue, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clCreatePipe(context, 0, 4, 4, nullptr, nullptr), nullptr);
}

TEST_F(Matchers, AMisspeltRuleIsAnError) {
  EXPECT_EQ(error_of([] { allow_findings("leek"); }),
            R"(gpumock: unknown rule "leek"; did you mean "leak"?)");
}

}  // namespace gpumock::tests::matchers_test
