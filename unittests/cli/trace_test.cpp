#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests {
namespace {

class Trace : public ShellTest {
 protected:
  // The JSON pointers of the events with this phase and name.
  Strings events(const std::string& phase, const std::string& name) {
    trace = report("trace.json");
    Strings found;
    for (int index = 0;; ++index) {
      const std::string event = "/traceEvents/" + std::to_string(index);
      if (!trace.values.contains(event + "/ph")) return found;
      if (trace[event + "/ph"] == phase && trace[event + "/name"] == name) found.push_back(event);
    }
  }

  Report trace;
};

TEST_F(Trace, HasCallsQueuesAndAnArrowForEachDependency) {
  expect_status(0, "gpumock run --trace trace.json -- pipeline none");
  const std::string call = events("X", "clEnqueueFillBuffer").at(0);
  EXPECT_EQ(trace[call + "/args/source"], place_of("pipeline.c", "fill"));
  EXPECT_EQ(trace[call + "/args/result"], "CL_SUCCESS");
  EXPECT_EQ(events("M", "thread_name").size(), 2U);
  const std::string fill = events("X", "fill").at(0);
  const std::string copy = events("X", "copy").at(0);
  ASSERT_EQ(events("s", "dependency").size(), 1U);
  const std::string from = events("s", "dependency").at(0);
  const std::string to = events("f", "dependency").at(0);
  EXPECT_EQ(trace[from + "/id"], trace[to + "/id"]);
  for (const std::string field : {"/tid", "/ts"}) {
    EXPECT_EQ(trace[from + field], trace[fill + field]);
    EXPECT_EQ(trace[to + field], trace[copy + field]);
  }
  EXPECT_NE(trace[fill + "/tid"], trace[copy + "/tid"]);
}

TEST_F(Trace, HasTheFindingsOfEveryProcessAndSurvivesAKill) {
  write("trace.json", "what an earlier run left");
  sh("gpumock run --trace trace.json -- sh -c 'cd /; pipeline race & scenario warning kill; wait'");
  EXPECT_EQ(events("i", "race").size(), 1U);
  EXPECT_EQ(events("i", "invalid-call").size(), 1U);
  EXPECT_EQ(events("s", "dependency").size(), 0U);
}

TEST_F(Trace, AFileThatCannotBeWrittenFailsBeforeTheRun) {
  EXPECT_THAT(expect_status(2, "gpumock run --trace no/trace.json echo ran").err,
              testing::HasSubstr("no/trace.json"));
  expect_status(2, "gpumock run --trace /dev/null true");
}

}  // namespace
}  // namespace process_tests
