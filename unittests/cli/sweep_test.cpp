#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests {
namespace {

using testing::HasSubstr;
using testing::Not;

class SweepCommand : public ShellTest {};

TEST_F(SweepCommand, PassesACleanProgramAndShowsProgress) {
  const Outcome run = expect_status(0, "gpumock sweep -j 2 -- pipeline none");
  EXPECT_THAT(run.err, HasSubstr("runs done\n"));
  EXPECT_THAT(run.err, HasSubstr(": 0 problems, 0 with warnings, 0 error exits"));
  EXPECT_EQ(run.out, "");
}

TEST_F(SweepCommand, GivesTheOptionThatReplaysALeak) {
  const Outcome run = expect_status(86, "gpumock sweep --json report.json -- pipeline leak");
  EXPECT_THAT(run.err, HasSubstr("failing clEnqueueFillBuffer leads to leak"));
  EXPECT_THAT(run.err, HasSubstr(place_of("pipeline.c", "fill")));
  const Report json = report();
  EXPECT_EQ(json.each("rule"), Strings{"leak"});
  EXPECT_EQ(json["/summary/problems"], "1");
  const std::string fault = json.each("fail").at(0);
  EXPECT_THAT(run.err, HasSubstr("replay with --fail " + fault));
  EXPECT_THAT(expect_status(86, "gpumock run --fail " + fault + " pipeline leak").err,
              HasSubstr("error: leak"));
}

TEST_F(SweepCommand, ListsAnErrorExitApart) {
  const Outcome run = expect_status(0, "gpumock sweep pipeline exit");
  EXPECT_THAT(run.err, HasSubstr("exits with an error:\n  --fail clEnqueueFillBuffer@1="));
  EXPECT_THAT(run.err, Not(HasSubstr("leak")));
}

TEST_F(SweepCommand, ReportsACrashAndAHang) {
  EXPECT_THAT(expect_status(86, "gpumock sweep pipeline crash").err,
              HasSubstr("failing clEnqueueFillBuffer leads to a crash (signal 11"));
  EXPECT_THAT(expect_status(86, "gpumock sweep --timeout 3 sh -c 'pipeline hang; true'").err,
              HasSubstr("failing clEnqueueFillBuffer leads to a hang (no end after 3000 ms)"));
}

TEST_F(SweepCommand, LeavesOutWhatTheProgramDoesWithNoFault) {
  EXPECT_THAT(expect_status(0, "gpumock sweep pipeline usual-leak").err,
              HasSubstr("the run with no fault has them too: leak"));
}

TEST_F(SweepCommand, SaysWhyItCannotSweep) {
  EXPECT_THAT(expect_status(7, "gpumock sweep scenario exit 7").err,
              HasSubstr("the run with no fault has exit status 7"));
  EXPECT_THAT(expect_status(127, "gpumock sweep no-such-program").err, HasSubstr("cannot run"));
  EXPECT_THAT(expect_status(0, "gpumock sweep true").err, HasSubstr("no call that can fail"));
  EXPECT_THAT(expect_status(2, "gpumock sweep --job 2 true").err, HasSubstr("\"--jobs\""));
  EXPECT_THAT(expect_status(2, "gpumock sweep --trace t true").err, HasSubstr("many runs"));
}

}  // namespace
}  // namespace process_tests
