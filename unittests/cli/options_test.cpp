// The options of `gpumock run`, as flags and as variables.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::options {

using testing::ElementsAre;
using testing::HasSubstr;

class RunOptions : public ShellTest {
 protected:
  RunOptions() {
    write("my gpu.json",
          R"({"version": 1, "opencl": {"devices": 2, "platform": {"CL_PLATFORM_NAME": "Mine"}}})");
    write("my leaks.supp", "# a singleton\nleak:leak_buffer\n");
  }

  static std::string variable_for(const std::string& option) {
    std::string name = "GPUMOCK_";
    for (const char letter : option)
      name += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
    return name;
  }

  // As a flag, as a variable, and as a variable with no gpumock command.
  static Strings spellings(const std::string& option, const std::string& value) {
    const std::string variable = variable_for(option) + "='" + value + "' ";
    return {"gpumock run --" + option + " '" + value + "' -- ", variable + "gpumock run -- ",
            variable + "OCL_ICD_VENDORS=\"$FAKES/vendors/\" "};
  }
};

TEST_F(RunOptions, EachTakesEffectHoweverItIsGiven) {
  const struct {
    std::string option, value, steps, output;
  } cases[] = {
      {"profile", "default", "machine", "gpumock: 1\n"},
      {"profile", "my gpu.json", "machine", "Mine: 2\n"},
      {"devices", "3", "machine", "gpumock: 3\n"},
      {"platforms", "2", "machine", "gpumock: 1\ngpumock 2: 1\n"},
      {"schedule", "eager", "schedule", "1111111111111111"},
      {"schedule", "lazy", "schedule", "0000000000000000"},
      {"handles", "quarantine", "handles", "fresh\n"},
      {"handles", "reuse", "handles", "same\n"},
      {"device-code", "run", "compute 1", "42\n"},
      {"device-code", "skip", "compute 1", "0\n"},
      {"fail", "clCreateBuffer", "codes", "-6 -6 -6 "},
      {"fail", "clCreateBuffer@2", "codes", "0 -6 0 "},
      {"fail", "clCreateBuffer@4", "codes", "0 0 0 "},
      {"fail", "clCreateBuffer=CL_OUT_OF_RESOURCES", "codes", "-5 -5 -5 "},
      {"fail", "clCreateBuffer@3=-4", "codes", "0 0 -4 "},
      {"fail", "clCreateBuffer@1,clCreateBuffer@3=-5", "codes", "-6 0 -5 "},
  };
  for (const auto& [option, value, steps, output] : cases) {
    for (std::string script : spellings(option, value)) {
      EXPECT_EQ(output_of(script.append("scenario ").append(steps)), output) << script;
    }
  }
}

TEST_F(RunOptions, DefaultToEagerAndQuarantine) {
  EXPECT_EQ(output_of("gpumock run -- scenario handles compute 1 schedule"),
            "fresh\n42\n1111111111111111");
}

TEST_F(RunOptions, TheSummaryCountsOnlySkippedKernels) {
  const std::string program = " --json report.json -- scenario compute 1 compute 2";
  EXPECT_THAT(expect_status(0, "gpumock run --device-code skip" + program).err,
              HasSubstr("gpumock: note: 2 kernel launches had no stand-in and did not run\n"));
  EXPECT_EQ(report()["/summary/launches_without_stand_in"], "2");
  EXPECT_THAT(sh("gpumock run" + program).err, testing::Not(HasSubstr("did not run")));
  EXPECT_EQ(report()["/summary/launches"], "2");
  EXPECT_EQ(report()["/summary/launches_without_stand_in"], "0");
}

TEST_F(RunOptions, EitherSetOfKernelChecksFindsAnOverrun) {
  for (const std::string checks : {"all", "bounds"}) {
    const std::string start = "gpumock run --json report.json --kernel-checks " + checks;
    EXPECT_EQ(output_of(start + " -- scenario compute 1"), "42\n");
    EXPECT_EQ(expect_status(86, start + " -- scenario compute 2").out, "42\n");
    EXPECT_THAT(report().each("rule"), ElementsAre("out-of-bounds")) << checks;
  }
}

TEST_F(RunOptions, TheCacheIsWhereTheOptionOrTheEnvironmentSays) {
  const std::pair<std::string, std::string> cases[] = {
      {"gpumock run", "../home/.cache/gpumock"},
      {R"(XDG_CACHE_HOME="$PWD/caches" gpumock run)", "./caches/gpumock"},
      {R"(XDG_CACHE_HOME="$PWD/caches" gpumock run --cache 'my cache')", "./my cache"}};
  for (const auto& [start, folder] : cases) {
    output_of("rm -rf ../home/.cache ./*cache*; mkdir -p sub; " + start +
              " -- scenario chdir sub compute 1");
    EXPECT_EQ(output_of("find . ../home -name '*.gpumock' | sed 's|/../[^/]*$||' | sort -u"),
              folder + '\n');
  }
}

TEST_F(RunOptions, TheSeedDecidesTheRandomSchedule) {
  variables_["GPUMOCK_SCHEDULE"] = "random";
  const std::string first = output_of("gpumock run --seed=7 -- scenario schedule");
  EXPECT_THAT(first, testing::AllOf(HasSubstr("0"), HasSubstr("1")));
  for (const std::string& start : spellings("seed", "7"))
    EXPECT_EQ(output_of(start + "scenario schedule"), first);
  EXPECT_NE(output_of("gpumock run --seed 8 -- scenario schedule"), first);
}

TEST_F(RunOptions, TheIdleTimeReachesTheProgram) {
  EXPECT_EQ(output_of("gpumock run --idle-ms 5 -- printenv GPUMOCK_IDLE_MS"), "5\n");
}

TEST_F(RunOptions, StacksCanBeTurnedOff) {
  for (const std::string& start : spellings("stacks", "off")) {
    const std::string err = sh(start + "scenario double-release").err;
    EXPECT_THAT(err, HasSubstr("gpumock: error: double-release"));
    EXPECT_THAT(err, testing::Not(HasSubstr("scenario.cpp")));
  }
}

TEST_F(RunOptions, StrictMakesAWarningAnError) {
  for (const std::string start : {"gpumock run --strict", "GPUMOCK_STRICT=1 gpumock run"}) {
    EXPECT_THAT(expect_status(86, start + " -- scenario warning").err,
                HasSubstr("gpumock: error: invalid-call: clCreateBuffer"));
  }
  expect_status(0, "GPUMOCK_STRICT=0 gpumock run -- scenario warning");
  expect_status(0, "GPUMOCK_STRICT=1 gpumock run --strict=false -- scenario warning");
  expect_status(0, "gpumock run --strict --fail clCreateBuffer -- scenario codes");
}

TEST_F(RunOptions, AFlagBeatsItsVariableAndListsAddUp) {
  EXPECT_EQ(
      output_of("GPUMOCK_DEVICES=junk gpumock run --devices 2 --devices 4 -- scenario machine"),
      "gpumock: 4\n");
  EXPECT_EQ(output_of("gpumock run --devices 5 --profile 'my gpu.json' -- scenario machine"),
            "Mine: 5\n");
  EXPECT_EQ(output_of("GPUMOCK_FAIL=clCreateBuffer@2 gpumock run --fail clCreateBuffer@1 --fail "
                      "clCreateBuffer@3 -- scenario codes"),
            "-6 0 -6 ");
}

TEST_F(RunOptions, SuppressionsMatchAFunctionAFileOrALibrary) {
  for (const std::string line :
       {"leak:leak_in_library", "leak:library.cpp", "leak:libscenario_library.so", "*:leak_in_*"}) {
    write("one.supp", line);
    expect_status(
        86, "gpumock run --suppress one.supp --json report.json -- scenario library-leak leak");
    EXPECT_THAT(report().each("function"), ElementsAre("clCreateBuffer")) << line;
    EXPECT_EQ(expect_status(0,
                            "gpumock run --suppress one.supp --suppress 'my leaks.supp' -- "
                            "scenario library-leak leak")
                  .err,
              "gpumock: totals: 0 launches, 0 bytes copied, at most 64 bytes of device memory\n"
              "gpumock: summary: 0 errors, 0 warnings, 2 suppressed\n");
  }
  expect_status(
      0, "GPUMOCK_SUPPRESS='one.supp:my leaks.supp' gpumock run -- scenario library-leak leak");
  write("other.supp", "double-release:leak_buffer");
  expect_status(86, "gpumock run --suppress other.supp -- scenario leak");
}

TEST_F(RunOptions, PathsSurviveAChangeOfFolder) {
  for (const std::string start :
       {"gpumock run --profile 'my gpu.json' --suppress 'my leaks.supp' --json 'my report.json'",
        "GPUMOCK_PROFILE='my gpu.json' GPUMOCK_SUPPRESS='my leaks.supp' GPUMOCK_JSON='my "
        "report.json' gpumock run"}) {
    EXPECT_EQ(output_of("mkdir -p sub; rm -f *report.json; " + start +
                        " -- scenario chdir sub machine leak && ls sub"),
              "Mine: 2\n");
    EXPECT_EQ(report("my report.json")["/summary/suppressed"], "1");
  }
}

TEST_F(RunOptions, ABadValueIsNamedBeforeTheProgramDoesAnything) {
  write("bad.supp", "\nleek:main\n");
  write("typo.json", "{\"version\": 1,\n\"opencl\": {\"devises\": 2}}");
  write("future.json", R"({"version": 2})");
  const struct {
    std::string option, value, message;
  } cases[] = {
      {"devices", "0", R"("0" is not a whole number from 1 to 64)"},
      {"devices", "two", R"("two" is not a whole number from 1 to 64)"},
      {"platforms", "9", R"("9" is not a whole number from 1 to 8)"},
      {"seed", "-1", R"("-1" is not a whole number)"},
      {"idle-ms", "1.5", R"("1.5" is not a whole number)"},
      {"schedule", "lasy", R"(unknown value "lasy"; did you mean "lazy"?)"},
      {"handles", "keep", "the choices are quarantine, reuse"},
      {"device-code", "none", "the choices are run, skip"},
      {"kernel-checks", "bound", R"(did you mean "bounds"?)"},
      {"stacks", "maybe", R"(unknown value "maybe")"},
      {"fail", "clCreateBufer", R"(did you mean "clCreateBuffer"?)"},
      {"fail", "clFinish@0", "the call after @ must be a number from 1"},
      {"fail", "clFinish=CL_OUT_OF_RESOURCE", R"(did you mean "CL_OUT_OF_RESOURCES"?)"},
      {"fail", "clFinish=0", "the code is no failure"},
      {"suppress", "absent.supp", "absent.supp: No such file or directory"},
      {"suppress", "bad.supp", R"(bad.supp:2: unknown rule "leek"; did you mean "leak"?)"},
      {"profile", "defualt", R"(did you mean "default"?)"},
      {"profile", "typo.json", R"("devises"; did you mean "devices"?)"},
      {"profile", "future.json", "reads profile version 1, not 2"},
  };
  for (const auto& [option, value, message] : cases) {
    for (const std::string& start : spellings(option, value)) {
      const Outcome run = expect_status(2, start + "scenario machine");
      const std::string source =
          start.starts_with("gpumock") ? "--" + option : variable_for(option);
      EXPECT_THAT(run.err, testing::StartsWith("gpumock: " + source + ": "));
      EXPECT_THAT(run.err, HasSubstr(message));
      EXPECT_EQ(run.out, "");
    }
  }
}

TEST_F(RunOptions, ABadFlagIsNamedBeforeTheProgramStarts) {
  const std::pair<std::string, std::string> cases[] = {
      {"--devises 2", R"(unknown option "--devises"; did you mean "--devices"?)"},
      {"--devices", "--devices"},
      {"--json --strict", "--json: expected FILE, but found the option --strict"},
      {"--devices ''", "--devices: the value is empty"},
      {"--strict=maybe", R"(--strict: unknown value "maybe")"},
      {"--schedule manual", "only a test can step the manual schedule"},
      {"--json absent/report.json", "cannot write the report absent/report.json"},
  };
  for (const auto& [flags, message] : cases) {
    const Outcome run = expect_status(2, "gpumock run " + flags + " -- echo started");
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_EQ(run.out, "");
  }
}

TEST_F(RunOptions, AFileThatOnlyOneProcessCouldReadIsRefused) {
  for (const std::string start :
       {"cat *.supp | gpumock run --suppress", "cat *.json | gpumock run --profile"}) {
    const Outcome run = expect_status(2, start + " /dev/stdin -- scenario machine leak");
    EXPECT_THAT(run.err, HasSubstr("/dev/stdin is a pipe"));
    EXPECT_EQ(run.out, "");
  }
  expect_status(86, "gpumock run --suppress /dev/null -- scenario leak");
}

TEST_F(RunOptions, DpcppMaySeeEveryDeviceUnlessTheUserHasAList) {
  const std::string run = R"(gpumock run -- sh -c 'echo "[${SYCL_DEVICE_ALLOWLIST-unset}]"')";
  EXPECT_EQ(output_of(run), "[]\n");
  EXPECT_EQ(output_of("SYCL_DEVICE_ALLOWLIST=mine " + run), "[mine]\n");
}

}  // namespace process_tests::options
