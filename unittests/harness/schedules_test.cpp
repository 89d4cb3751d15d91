#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests {
namespace {

class ManySchedules : public MachineTest {};

TEST_F(ManySchedules, RunsEagerLazyAndEachSeedAndThenRestoresTheOptions) {
  Lines seen;
  EXPECT_TRUE(under_many_schedules(
      [&] {
        seen.emplace_back(gpumock_get_option("schedule"));
        seen.back() += std::string(" ") + gpumock_get_option("seed");
      },
      2));
  EXPECT_THAT(seen, ElementsAre("eager 1", "lazy 1", "random 1", "random 2"));
  EXPECT_STREQ(gpumock_get_option("schedule"), "lazy");
}

TEST_F(ManySchedules, PrintsTheSeedThatReplaysAFailure) {
  // It assumes that of two independent commands, both have run or neither.
  cl_command_queue other = make_queue();
  const auto body = [&] {
    clEnqueueMarkerWithWaitList(queue, UNLINKED);
    clEnqueueMarkerWithWaitList(other, UNLINKED);
    EXPECT_NE(pending_commands(), 1U);
  };
  const std::string report = under_many_schedules(body).message();
  const std::string marker = "GPUMOCK_SCHEDULE=random GPUMOCK_SEED=";
  ASSERT_THAT(report, HasSubstr(marker));
  EXPECT_THAT(report, HasSubstr("schedules_test.cpp"));

  set_option("schedule", "random");
  set_option("seed", std::to_string(std::stoi(report.substr(report.find(marker) + marker.size()))));
  clEnqueueMarkerWithWaitList(queue, UNLINKED);
  clEnqueueMarkerWithWaitList(other, UNLINKED);
  EXPECT_EQ(pending_commands(), 1U);
}

TEST_F(ManySchedules, FailsOnTheBodysOwnLeaksAndExceptions) {
  make_buffer();
  const testing::AssertionResult leaked =
      under_many_schedules([&] { clCreateBuffer(context, 0, 7, nullptr, nullptr); });
  EXPECT_THAT(leaked.message(), HasSubstr("GPUMOCK_SCHEDULE=eager\ngpumock: error: leak"));
  EXPECT_THAT(leaked.message(), testing::Not(HasSubstr("64 bytes")));
  EXPECT_THAT(under_many_schedules([] { throw std::runtime_error("oops"); }).message(),
              HasSubstr("it threw: oops"));
}

}  // namespace
}  // namespace gpumock::tests
