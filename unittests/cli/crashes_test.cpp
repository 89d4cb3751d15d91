// Crashes inside the loader, and those that are not.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::crashes {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class LoaderCrash : public LoaderTest {};
INSTANTIATE_FOR_BOTH_LOADERS(LoaderCrash);

TEST_P(LoaderCrash, IsExplainedWithTheCallAndItsLine) {
  for (const std::string step : {"unmapped-handle", "zeroed-handle", "table-of-noise"}) {
    SCOPED_TRACE(step);
    const Outcome run =
        expect_status(139, "gpumock run --json report.json -- scenario start " + step);
    EXPECT_THAT(run.err, HasSubstr("invalid-handle: clRetainMemObject: crashed inside the loader"));
    EXPECT_THAT(run.err, HasSubstr(place_of("scenario.cpp", "garbage passed") + "\n"));
    EXPECT_THAT(report().each("rule"), ElementsAre("invalid-handle"));
  }
}

TEST_P(LoaderCrash, InAChildFailsTheRun) {
  expect_status(86, "gpumock run -- sh -c 'scenario start zeroed-handle; true'");
}

TEST_P(LoaderCrash, InTheFirstCallGetsAHint) {
  EXPECT_THAT(expect_status(139, "gpumock run -- scenario unmapped-handle").err,
              HasSubstr("inside the OpenCL loader"));
}

TEST_P(LoaderCrash, IsNotBlamedForTheProgramsOwnCrash) {
  for (const std::string step :
       {"segfault", "call-null", "bad-platform-array", "bad-code-pointer"}) {
    const Outcome run =
        expect_status(139, "gpumock run --json report.json -- scenario start " + step);
    EXPECT_THAT(run.err, Not(HasSubstr("loader"))) << step;
    EXPECT_THAT(report().each("rule"), IsEmpty()) << step;
  }
}

TEST_P(LoaderCrash, LeavesTheProgramsOwnHandlerWorking) {
  for (const std::string steps : {"handler start", "start handler"}) {
    const Outcome run = expect_status(0, "gpumock run -- scenario " + steps + " segfault handles");
    EXPECT_EQ(run.out, "recovered\nfresh\n");
    EXPECT_EQ(run.err, "");
  }
  EXPECT_THAT(expect_status(70, "gpumock run -- scenario handler start zeroed-handle").err,
              HasSubstr("crashed inside the loader"));
}

TEST_P(LoaderCrash, ALaterHandlerThatStepsAsideLeavesBadPointersSurvivable) {
  const std::string run = "gpumock run -- scenario start handler-aside ";
  EXPECT_THAT(expect_status(86, run + "unmapped-source unmapped-source").err,
              HasSubstr("out-of-bounds"));
  expect_status(139, run + "segfault");
}

TEST_P(LoaderCrash, IsNotClaimedForACrashBeforeTheFirstCall) {
  const Outcome run = expect_status(139, "gpumock run --json report.json -- scenario segfault");
  EXPECT_THAT(run.err, HasSubstr("no fake had started, so the cause is unknown"));
  EXPECT_THAT(report().each("rule"), IsEmpty());
}

}  // namespace process_tests::crashes
