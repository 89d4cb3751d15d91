// How `gpumock run` starts a program, and how it ends.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::exit_status {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class RunCommand : public ShellTest {};

TEST_F(RunCommand, ExitsWithTheProgramsStatusElse86AfterAnErrorElse0) {
  const std::pair<std::string, int> cases[] = {
      {"start", 0},        {"warning", 0},     {"leak", 86},        {"double-release", 86},
      {"start exit 3", 3}, {"leak exit 3", 3}, {"leak abort", 134}, {"double-release kill", 137},
      {"exit 255", 255},   {"segfault", 139}};
  for (const auto& [steps, status] : cases)
    expect_status(status, "gpumock run -- scenario " + steps);
}

TEST_F(RunCommand, SaysNothingAboutACorrectProgram) {
  EXPECT_EQ(expect_status(0, "gpumock run -- scenario handles schedule").err, "");
}

TEST_F(RunCommand, SaysWhenNoFakeWasReached) {
  EXPECT_EQ(expect_status(0, "gpumock run -- true").err,
            "gpumock: note: no process reached a fake driver\n");
}

TEST_F(RunCommand, LeavesStandardInputAndOutputToTheProgram) {
  const Outcome run = expect_status(
      86, "printf 'in\\0put' | gpumock run -- sh -c 'cat; scenario leak warning machine'");
  EXPECT_EQ(run.out, std::string("in\0putgpumock: 1\n", 17));
  EXPECT_THAT(run.err, HasSubstr("gpumock: error: leak: clCreateBuffer: cl_mem #"));
  EXPECT_THAT(run.err, testing::EndsWith(
                           "gpumock: summary: 1 error (1 leak), 1 warning (1 invalid-call)\n"));
}

TEST_F(RunCommand, PassesArgumentsOnAsTheyAre) {
  for (const std::string separator : {"--", ""}) {
    EXPECT_EQ(output_of("gpumock run --seed 2 " + separator +
                        " printf '<%s>' 'a b' '' --help --strict run '[c,d]' -- x"),
              "<a b><><--help><--strict><run><[c,d]><--><x>");
  }
}

TEST_F(RunCommand, ReportsAProgramThatCannotStartAsAShellDoes) {
  EXPECT_EQ(expect_status(127, "gpumock run -- ./absent").err,
            "gpumock: cannot run ./absent: No such file or directory\n");
  EXPECT_EQ(expect_status(126, "touch plain; gpumock run -- ./plain").err,
            "gpumock: cannot run ./plain: Permission denied\n");
}

TEST_F(RunCommand, ExplainsItsUsage) {
  EXPECT_THAT(output_of("gpumock --version"), testing::MatchesRegex("gpumock [0-9.]+\n"));
  EXPECT_THAT(output_of("gpumock --help"), HasSubstr("gpumock run [OPTIONS] -- COMMAND..."));
  EXPECT_THAT(output_of("gpumock run --help"), testing::ContainsRegex("--devices N +How many"));
  for (const std::string words : {"run", "run --", "run --strict --"}) {
    EXPECT_THAT(expect_status(2, "gpumock " + words).err, StartsWith("gpumock: no command to run"));
  }
  EXPECT_EQ(expect_status(2, "gpumock").out, "");
}

TEST_F(RunCommand, RefusesAnOutputThatIsAnotherOptionsFile) {
  write("known.supp", "leak:*\n");
  const auto refusal_of = [&](const std::string& options) {
    return expect_status(2, "gpumock run " + options + " -- scenario start").err;
  };
  EXPECT_THAT(refusal_of("--suppress known.supp --json ./known.supp"),
              HasSubstr("--json: known.supp is also the file of --suppress"));
  EXPECT_THAT(refusal_of("--json new --trace ./new"), HasSubstr("is also the file of --trace"));
  EXPECT_EQ(output_of("cat known.supp"), "leak:*\n");
  expect_status(0, "gpumock run --json new --trace other -- scenario start");
}

TEST_F(RunCommand, NotesAFaultThatNeverStruck) {
  for (const std::string fault :
       {"--fail clCreateBuffer@4", "--lose-device clCreateBuffer@4", "--fail-command copy"}) {
    EXPECT_THAT(expect_status(0, "gpumock run " + fault + " -- scenario codes").err,
                HasSubstr(fault + " had no effect"));
  }
  for (const std::string fault : {"--fail clCreateBuffer@3", "--lose-device clCreateBuffer@3"}) {
    EXPECT_EQ(expect_status(0, "gpumock run " + fault + " -- scenario codes").err, "");
  }
}

TEST_F(RunCommand, PassesOnASignalAndStillReports) {
  for (const auto& [name, number] : {std::pair{"TERM", 15}, {"HUP", 1}}) {
    variables_["SIGNAL"] = name;
    const Outcome run = expect_status(128 + number, R"(
        rm -f ready; mkfifo ready
        gpumock run --json report.json -- scenario leak double-release wait >ready &
        read program <ready; kill -$SIGNAL $!; wait $!)");
    EXPECT_THAT(run.err, HasSubstr("the program was killed by signal " + std::to_string(number)));
    EXPECT_THAT(report().each("rule"), ElementsAre("double-release"));
    EXPECT_EQ(report()["/summary/signal"], std::to_string(number));
  }
}

TEST_F(RunCommand, WorksAfterItsFolderHasMoved) {
  const Outcome run = expect_status(86, R"sh(
      unset LD_LIBRARY_PATH
      mkdir -p 'new place/bin' 'new place/lib/gpumock/vendors'
      cp "$(command -v gpumock)" 'new place/bin'
      cp "$FAKES/libgpumock_core.so" "$FAKES/libmock_opencl.so" 'new place/lib/gpumock'
      cp "$FAKES/vendors/gpumock.icd" 'new place/lib/gpumock/vendors'
      'new place/bin/gpumock' run -- sh -c 'echo "$OCL_ICD_VENDORS"; scenario machine leak')sh");
  EXPECT_THAT(run.out, testing::EndsWith("/new place/lib/gpumock/libmock_opencl.so\ngpumock: 1\n"));
}

TEST_F(RunCommand, LeavesAClosedStandardDescriptorClosed) {
  for (const std::string number : {"0", "1", "2"}) {
    variables_["NUMBER"] = number;
    expect_status(86,
                  "gpumock run --json report.json -- sh -c 'echo hello; echo hello >&2; scenario "
                  "leak; test ! -e /proc/$$/fd/$NUMBER' " +
                      number + ">&-");
    EXPECT_THAT(report().each("rule"), ElementsAre("leak")) << number;
  }
}

TEST_F(RunCommand, TakesTheProgramAlongWhenItIsKilled) {
  // The pipe ends when the program does.
  expect_status(0, R"(
      mkfifo pipe
      gpumock run -- scenario wait >pipe &
      exec <pipe; read program; kill -KILL $!
      timeout 30 cat || { kill $program; exit 1; })");
}

TEST_F(RunCommand, RunsAScriptWithNoInterpreterLineAsAShellDoes) {
  write("script", "scenario leak\n");
  expect_status(86, "chmod +x script; gpumock run -- ./script");
}

}  // namespace process_tests::exit_status
