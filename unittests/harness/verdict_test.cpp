// What other programs that use the harness print, and how they end.
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::verdict_test {

using testing::ContainsRegex;
using testing::Not;
using Verdict = FakeTest;

// What a program beside this one prints, followed by its exit status.
std::string output_of(const std::string& command) {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  setenv("PROGRAMS_UNDER_TEST", folder.c_str(), 1);
  // These would shard the specimens, or replace this program's report.
  const std::string script =
      "unset GTEST_TOTAL_SHARDS GTEST_SHARD_INDEX GTEST_OUTPUT GPUMOCK_JSON GPUMOCK_JOURNAL; "
      "\"$PROGRAMS_UNDER_TEST\"/" +
      command + " 2>&1; echo \"status $?\"";
  std::string output;
  std::FILE* pipe = popen(script.c_str(), "r");
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  pclose(pipe);
  return output;
}

std::string specimen(const std::string& filter) {
  return output_of("harness_specimens --gtest_color=no --gtest_filter='Specimen." + filter + "'");
}

void expect_verdict(const std::string& name, const std::string& verdict, const Lines& texts = {}) {
  const std::string output = specimen(name);
  EXPECT_THAT(output, HasSubstr(verdict + " ] Specimen." + name));
  EXPECT_THAT(output, testing::EndsWith(verdict == "FAILED " ? "status 1\n" : "status 0\n"));
  for (const std::string& text : texts) EXPECT_THAT(output, ContainsRegex(text));
}

void expect_failure(const std::string& name, const Lines& texts) {
  expect_verdict(name, "FAILED ", texts);
}

TEST_F(Verdict, ALeakFailsItsTestAloneWithTheReportAtItsLine) {
  const std::string output = specimen("Leaks:*FollowsAFailure");
  EXPECT_THAT(output, HasSubstr("gpumock: running on the fake drivers"));
  EXPECT_THAT(output,
              ContainsRegex("specimens.cpp:[0-9]+: Failure\nFailed\ngpumock: error: leak: "
                            "clCreateContextFromType: cl_context #[0-9]+ was never released\n"
                            "  created at  gpumock::specimens::make_context"));
  EXPECT_EQ(output.find("error: leak"), output.rfind("error: leak")) << output;
  EXPECT_THAT(output, HasSubstr("FAILED  ] Specimen.Leaks"));
  EXPECT_THAT(output, HasSubstr("OK ] Specimen.FollowsAFailure"));
}

TEST_F(Verdict, AFaultThatNeverStrikesFailsItsTest) {
  expect_failure("StopsShortOfItsFaults",
                 {"fault-not-struck: .* faults clCreateContextFromType@3 and copy,"});
}

TEST_F(Verdict, FindingsMustBeThoseExpected) {
  expect_verdict("ExpectsItsLeak", "OK");
  expect_failure("ReleasesTwice", {"error: double-release", "released again at"});
  expect_failure("ExpectsInVain", {"The test expected a finding .*double-release"});
}

TEST_F(Verdict, AStandInMustMatchAKernelButNeedNotRun) {
  expect_failure(
      "MisspellsAStandIn",
      {"invalid-call: .*a stand-in matches no kernel.*\"scael\"; did you mean \"scale\""});
  expect_verdict("LeavesItsStandInsUnused", "OK");
}

TEST_F(Verdict, ATestThatStopsEarlyIsNotBlamedForLeaks) {
  expect_verdict("SkipsHalfWay", "SKIPPED", {"not today"});
  const std::string output = specimen("StopsAtAnAssertion");
  EXPECT_THAT(output, HasSubstr("the real cause"));
  EXPECT_THAT(output, Not(HasSubstr("leak")));
}

TEST_F(Verdict, ACrashStillShowsTheFindings) {
  EXPECT_THAT(specimen("Crashes"), ContainsRegex("error: double-release.*status 134"));
}

TEST_F(Verdict, AProcessOfItsOwnGivesTheSameVerdicts) {
  expect_verdict("PassesElsewhere", "OK");
  expect_failure("FailsElsewhere",
                 {"specimens.cpp:[0-9]+: Failure\nFailed\ntwo \"quoted\"\nlines", "error: leak"});
  expect_verdict("SkipsElsewhere", "SKIPPED", {"not there either"});
  expect_verdict("NeedsAMissingDriver", "SKIPPED", {"libno-such-driver.so"});
}

TEST_F(Verdict, AProcessOfItsOwnMustReachTheEndOfTheTest) {
  expect_failure("CrashesElsewhere", {"own process was killed: Abort", "error: double-release"});
  expect_failure("ExitsElsewhere", {"own process ended early"});
}

TEST_F(Verdict, AProcessOfItsOwnNeedsValidOptions) {
  expect_failure("NeedsABadValue", {"GPUMOCK_DEVICES: \"many\" is not a whole number"});
  expect_failure("NeedsABadName", {"did you mean \"devices\""});
  expect_failure("NeedsAnOptionTwice", {"\"fail\" is given twice"});
}

TEST_F(Verdict, TheControlHeaderServesPlainC) {
  EXPECT_EQ(output_of("control_from_c"),
            "value is null\n"
            "1 pending\n"
            "stored 42\n"
            "clFlush gave -5\n"
            "cl_context has 0 references and 1 holds\n"
            "cl_command_queue has 1 references and 0 holds\n"
            "stand-in 42 removed\n"
            "leak created at in main\n"
            "status 0\n");
}

}  // namespace gpumock::tests::verdict_test
