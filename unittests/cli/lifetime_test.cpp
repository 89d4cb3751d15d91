// What counts as a leak when a process ends, forks or unloads code.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::lifetime {

using testing::ElementsAre;
using testing::HasSubstr;

class ProcessLifetime : public LoaderTest {};
INSTANTIATE_FOR_BOTH_LOADERS(ProcessLifetime);

TEST_P(ProcessLifetime, ObjectsReleasedDuringExitAreNoLeak) {
  for (const std::string steps : {"start", "atexit", "library-static", "library-destructor",
                                  "start atexit library-static library-destructor exit 0"}) {
    EXPECT_EQ(expect_status(0, "gpumock run -- scenario " + steps).err, "") << steps;
  }
}

TEST_P(ProcessLifetime, ALeakAmongThemIsStillFound) {
  expect_status(
      86,
      "gpumock run --json report.json -- scenario atexit library-static library-destructor leak");
  EXPECT_THAT(report().each("message"), ElementsAre(HasSubstr("(64 bytes) was never released")));
}

TEST_P(ProcessLifetime, ChildrenAreCovered) {
  for (const std::string command :
       {"scenario fork leak join", "scenario start fork leak join", "scenario start exec leak",
        "scenario close leak", "scenario start close leak", "scenario close exec leak",
        "scenario start fork close leak join", "sh -c 'scenario leak; true'",
        "sh -c 'cd / && scenario close exec leak 2>/dev/null | cat'",
        "sh -c 'exec 3>three 4>four 5>five; scenario leak & wait'"}) {
    expect_status(86, "gpumock run --json report.json -- " + command);
    EXPECT_THAT(report().each("rule"), ElementsAre("leak")) << command;
  }
}

TEST_P(ProcessLifetime, AForkedChildReportsOnlyItsOwnObjects) {
  expect_status(0, "gpumock run -- scenario leak fork join _exit");
  expect_status(86,
                "gpumock run --json report.json -- scenario leak warning fork library-leak join");
  EXPECT_THAT(report().each("rule"), ElementsAre("invalid-call", "leak", "leak"));
  EXPECT_THAT(report().each("function"),
              ElementsAre("clCreateBuffer", "clCreateContext", "clCreateBuffer"));
  EXPECT_THAT(report().each("count"), ElementsAre("1", "1", "1"));
}

TEST_P(ProcessLifetime, ChildrenThatRunAtOnceLoseNoFinding) {
  expect_status(86,
                "gpumock run --json report.json -- sh -c 'for i in 1 2 3 4 5 6; do scenario leak & "
                "done; wait'");
  EXPECT_THAT(report().each("count"), ElementsAre("6"));
}

TEST_P(ProcessLifetime, APlugInMayReleaseAsItIsUnloadedAndBeLoadedAgain) {
  const Outcome run = expect_status(0,
                                    "gpumock run -- plugin_host \"$PROGRAMS/libplugin.so\" "
                                    "hold_until_static_destructor hold_until_destructor_function");
  EXPECT_EQ(run.out, "unloaded\nunloaded\n");
  EXPECT_EQ(run.err, "");
}

TEST_P(ProcessLifetime, ALeakFromAnUnloadedPlugInHasItsLines) {
  const Outcome run =
      expect_status(86, "gpumock run -- plugin_host \"$PROGRAMS/libplugin.so\" leak_in_library");
  EXPECT_EQ(run.out, "unloaded\n");
  EXPECT_THAT(run.err, HasSubstr(place_of("library.cpp", "context made") + "\n"));
  EXPECT_THAT(run.err, HasSubstr(place_of("library.cpp", "context leaked") + "\n"));
}

TEST_P(ProcessLifetime, ALibraryOpenedByARelativePathHasItsLinesAfterAChangeOfFolder) {
  const Outcome run = expect_status(
      86,
      "cp \"$PROGRAMS/libplugin.so\" .; gpumock run -- plugin_host ./libplugin.so leak_in_library");
  EXPECT_THAT(run.err, HasSubstr(place_of("library.cpp", "context leaked") + "\n"));
}

}  // namespace process_tests::lifetime
