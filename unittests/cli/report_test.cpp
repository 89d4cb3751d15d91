// The JSON report.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::report {

using testing::ElementsAre;
using testing::IsEmpty;

class JsonReport : public ShellTest {};

// Later versions may add fields, but every field of this report must keep its name and meaning.
TEST_F(JsonReport, KeepsFormatVersion1) {
  expect_status(86,
                "cp \"$TESTS/cli/data/report-v1.json\" .; gpumock run --json report.json -- "
                "scenario warning double-release leak");
  const Report actual = report();
  for (const auto& [pointer, value] : report("report-v1.json").values) {
    if (pointer.ends_with("/file") || pointer.ends_with("/library")) {
      EXPECT_THAT(actual[pointer], testing::EndsWith(value)) << pointer;
    } else if (pointer.ends_with("/line") || pointer.ends_with("/offset")) {
      EXPECT_GT(std::stol(actual[pointer]), 0) << pointer;
    } else {
      EXPECT_EQ(actual[pointer], value) << pointer;
    }
  }
  // Numbers are never quoted.
  expect_status(1, "grep -E ': \"[0-9]+\"' report.json");
}

TEST_F(JsonReport, ReplacesAnOldOneAndIsEmptyForACorrectProgram) {
  write("report.json", std::string(10'000, 'x'));
  EXPECT_THAT(output_of("gpumock run --json report.json -- scenario start && cat report.json"),
              testing::HasSubstr(R"("findings": [])"));
  EXPECT_EQ(report()["/summary/errors"], "0");
  EXPECT_EQ(output_of("ls -A"), "report.json\n");
}

TEST_F(JsonReport, SurvivesEveryEnding) {
  const struct {
    std::string step;
    int status;
    std::string exit_status, signal;
  } cases[] = {{"segfault", 139, "null", "11"},
               {"abort", 134, "null", "6"},
               {"kill", 137, "null", "9"},
               {"_exit", 86, "0", "null"}};
  for (const auto& [step, status, exit_status, signal] : cases) {
    SCOPED_TRACE(step);
    const Outcome run = expect_status(
        status, "gpumock run --json report.json -- scenario leak double-release " + step);
    EXPECT_THAT(run.err, testing::StartsWith("gpumock: error: double-release"));
    // The program had no chance to release its objects, so they are no leak.
    EXPECT_THAT(report().each("rule"), ElementsAre("double-release"));
    EXPECT_EQ(report()["/summary/exit_status"], exit_status);
    EXPECT_EQ(report()["/summary/signal"], signal);
  }
}

TEST_F(JsonReport, FoldsEqualFindingsWithinAndAcrossProcesses) {
  expect_status(
      0, "gpumock run --json report.json -- sh -c 'scenario warning warning; scenario warning'");
  EXPECT_THAT(report().each("count"), ElementsAre("3"));
  EXPECT_EQ(report()["/summary/processes"], "2");
}

TEST_F(JsonReport, IsWrittenOnceIntoAPipe) {
  expect_status(0, "gpumock run --json /dev/stdout -- scenario leak | cat >report.json");
  EXPECT_THAT(report().each("rule"), ElementsAre("leak"));
}

TEST_F(JsonReport, IsWrittenWhenNobodyReadsStandardError) {
  expect_status(86, R"(
      mkfifo pipe; true <pipe & exec 4>pipe; wait
      gpumock run --json report.json -- sh -c 'scenario leak 2>/dev/null' 2>&4)");
  EXPECT_THAT(report().each("rule"), ElementsAre("leak"));
}

TEST_F(JsonReport, ThatCannotBeWrittenHidesNoFailure) {
  for (const auto& [steps, status] : {std::pair{"exit 3", 3}, {"leak", 86}, {"start", 2}}) {
    variables_["STEPS"] = steps;
    const Outcome run = expect_status(
        status,
        "mkdir out; gpumock run --json out/report.json -- sh -c 'rm -r out; scenario $STEPS'");
    EXPECT_THAT(run.err, testing::HasSubstr("cannot write the report out/report.json"));
  }
}

// The limit is far below what copies of the frames would take.
TEST_F(JsonReport, HasRoomForTheDocumentedNumberOfFindingsInLittleMemory) {
  const Outcome run =
      expect_status(86,
                    "ulimit -v 400000; { gpumock run --strict -- scenario warnings 65540; echo $? "
                    ">status; } 2>&1 | tail -n 2; exit $(cat status)");
  EXPECT_THAT(run.out, testing::StartsWith(
                           "gpumock: summary: 65536 errors (65536 invalid-call), 0 warnings\n"
                           "gpumock: note: the report had no room for 4 errors more"));
}

TEST_F(JsonReport, FitsALimitOnFilesOrNamesIt) {
  expect_status(86, "ulimit -f 10000; gpumock run -- scenario double-release");
  EXPECT_THAT(expect_status(2, "ulimit -f 100; gpumock run -- true").err,
              testing::HasSubstr("(ulimit -f)"));
}

class JsonVariable : public ShellTest {
 protected:
  JsonVariable() {
    variables_["GPUMOCK_JSON"] = "report.json";
    variables_["OCL_ICD_VENDORS"] = variables_["FAKES"] + "/vendors/";
  }
};

TEST_F(JsonVariable, WorksWithoutTheCommand) {
  expect_status(0, "scenario start");
  EXPECT_THAT(report().each("rule"), IsEmpty());
  expect_status(3, "scenario start fork double-release join leak exit 3");
  EXPECT_THAT(report().each("rule"), ElementsAre("double-release", "leak"));
  EXPECT_EQ(report()["/summary/exit_status"], "3");
}

TEST_F(JsonVariable, KeepsFindingsThroughACrash) {
  for (const std::string step : {"segfault", "abort", "kill"}) {
    EXPECT_GT(sh("rm -f report.json; scenario double-release " + step).status, 128);
    EXPECT_THAT(report().each("rule"), ElementsAre("double-release")) << step;
    EXPECT_EQ(report()["/summary/exit_status"], "null");
  }
}

TEST_F(JsonVariable, IsWholeWithManyFindingsWhetherOrNotTheProgramIsKilled) {
  expect_status(137, "scenario start fork warnings 40 join warnings 100 double-release kill");
  const Report appended = report();
  EXPECT_EQ(appended.each("rule").size(), 141U);
  EXPECT_EQ(appended["/summary/warnings"], "140");
  EXPECT_EQ(appended["/summary/errors"], "1");
  EXPECT_EQ(appended["/findings/140/rule"], "double-release");

  expect_status(0, "scenario warnings 60 warnings 60 exit 0");
  EXPECT_EQ(report().each("count"), Strings(60, "2"));
}

TEST_F(JsonVariable, IsNotWrittenAnewForEachFinding) {
  // The shell adds what its children wrote to its own count.
  const std::string written =
      output_of("scenario warnings 1000 2>/dev/null; sed -n 's/wchar: //p' /proc/$$/io");
  if (written.empty()) GTEST_SKIP() << "this system does not count the bytes that are written";
  EXPECT_LT(std::stol(written), 5 * std::stol(output_of("wc -c <report.json")));
}

TEST_F(JsonVariable, StaysInPlaceWhenTheProgramChangesFolder) {
  EXPECT_EQ(output_of("mkdir sub; scenario start chdir sub leak; ls sub"), "");
  EXPECT_THAT(report().each("rule"), ElementsAre("leak"));
}

TEST_F(JsonVariable, GivesTheStatusThatTheParentSees) {
  expect_status(255, "scenario start exit -1");
  EXPECT_EQ(report()["/summary/exit_status"], "255");
}

}  // namespace process_tests::report
