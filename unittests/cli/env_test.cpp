// `gpumock env`, and the words of the command line that every subcommand shares.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::env {

using testing::HasSubstr;

class EnvCommand : public ShellTest {};
class EnvUnderLoader : public LoaderTest {};
INSTANTIATE_FOR_BOTH_LOADERS(EnvUnderLoader);

// As a CI service reads $GITHUB_ENV, and as a shell reads the default form.
constexpr const char* ways_to_apply[] = {
    "gpumock env --format plain $OPTIONS >vars\n"
    "while IFS= read -r line; do export \"$line\"; done <vars\n",
    "eval \"$(gpumock env $OPTIONS)\"\n"};

TEST_P(EnvUnderLoader, PutsAProgramOnTheFakesAlone) {
  variables_.insert({{"OPTIONS", "--devices 3 --driver fake"},
                     {"OCL_ICD_FILENAMES", "libpocl.so.2"},
                     {"OCL_ICD_DEFAULT_PLATFORM", "3"},
                     {"GPUMOCK_DRIVER", "real"}});
  for (const std::string apply : ways_to_apply) {
    EXPECT_EQ(output_of(apply + "scenario machine"), "gpumock: 3\n") << apply;
  }
}

TEST_P(EnvUnderLoader, LetsAProgramReportFromAnyFolder) {
  variables_["OPTIONS"] = "--json report.json";
  for (const std::string apply : ways_to_apply) {
    const Outcome run = expect_status(0, "rm -f report.json\n" + apply + "cd /; scenario leak");
    EXPECT_THAT(run.err, HasSubstr("gpumock: error: leak: "));
    EXPECT_EQ(report().each("rule"), Strings{"leak"});
  }
}

TEST_F(EnvCommand, KeepsEveryCharacterOfAPath) {
  const std::string odd = "/it's \"$(touch ran)\" `touch ran`;\\ *\n\t\xC3\xA9.json";
  variables_["ODD"] = odd;
  EXPECT_EQ(output_of(R"sh(eval "$(gpumock env --json "$ODD")"; printf %s "$GPUMOCK_JSON"; ls)sh"),
            odd);
  output_of(R"(gpumock env --format json --json "$ODD" >vars.json)");
  EXPECT_EQ(report("vars.json")["/set/GPUMOCK_JSON"], odd);

  const Outcome plain = expect_status(2, R"(gpumock env --format plain --json "$ODD")");
  EXPECT_THAT(plain.err, HasSubstr("cannot hold the line break in GPUMOCK_JSON"));
  EXPECT_EQ(plain.out, "");
}

TEST_F(EnvCommand, GivesWhatRunSets) {
  variables_["OPTIONS"] = "--seed 7 --strict --fail clFinish@2 --fail clFlush --profile h100";
  const std::string listing = "env | grep -v -e ^GPUMOCK_JOURNAL= -e ^_= | sort";
  EXPECT_EQ(output_of(ways_to_apply[1] + listing), output_of("gpumock run $OPTIONS -- " + listing));
}

TEST_F(EnvCommand, PrintsTheSameOnceItIsApplied) {
  variables_["OPTIONS"] = "--seed 7 --fail clFinish --json report.json";
  EXPECT_EQ(output_of(ways_to_apply[1] + std::string("gpumock env $OPTIONS")),
            output_of("gpumock env $OPTIONS"));
}

TEST_F(EnvCommand, SaysInJsonWhatToUnset) {
  output_of("OCL_ICD_FILENAMES=libpocl.so.2 gpumock env --format json --seed 7 >vars.json");
  const Report variables = report("vars.json");
  EXPECT_EQ(variables["/version"], "1");
  EXPECT_EQ(variables["/set/GPUMOCK_SEED"], "7");
  EXPECT_EQ(variables["/unset/0"], "OCL_ICD_FILENAMES");
}

TEST_F(EnvCommand, MakesEvalFailAfterAMistake) {
  for (const std::string words : {"--seed x", "--sede 1", "--seed", "no-such-program"}) {
    expect_status(1, "eval \"$(gpumock env " + words + ")\"");
  }
}

TEST_F(EnvCommand, NamesAMistakeAndTheNearestSpelling) {
  const std::pair<std::string, const char*> cases[] = {
      {"evn", R"(unknown subcommand "evn"; )"},
      {"swep -- true", R"(unknown subcommand "swep"; did you mean "sweep"?)"},
      {"--verison", R"(unknown option "--verison"; did you mean "--version"?)"},
      {"env --fromat json", R"(unknown option "--fromat"; did you mean "--format"?)"},
      {"env --format jsno", R"(--format: unknown value "jsno"; did you mean "json"?)"},
      {"env --schedule lasy", R"(did you mean "lazy"?)"},
      {"env scenario leak", R"(unexpected "leak")"},
      {"env >/dev/full", "cannot write to standard output"}};
  for (const auto& [words, message] : cases) {
    EXPECT_THAT(expect_status(2, "gpumock " + words).err, HasSubstr(message));
  }
}

}  // namespace process_tests::env
