// Wrong keys, values and variables: each message has the place, the cause and what was meant.
#include <fmt/core.h>
#include <unistd.h>

#include "core/os/libraries.hpp"
#include "core/support/text.hpp"
#include "unittests/input/support.hpp"

namespace input_tests::mistakes {

namespace core = gpumock::core;

class InputMistakes : public InputTest {
 protected:
  void SetUp() override {
    for (const char* fake : {"libcuda.so.1", "libmock_level_zero.so", "libamdhip64.so"}) {
      if (access((core::fakes_folder() + "/" + fake).c_str(), F_OK) != 0) {
        GTEST_SKIP() << "built without " << fake << ", which checks its own section";
      }
    }
  }

  // The members begin on line 2.
  static std::string profile(const std::string& members) {
    return "{\"version\": 1,\n" + members + "}";
  }
};

TEST_F(InputMistakes, AKeyAtAnyDepthOfAnySectionGetsItsLineAndSpelling) {
  Strings lines = lines_of(fixture_text("profile-v1.json"));
  int table_rows = 0;
  int tried = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string line = lines[index];
    const std::size_t end = line.find("\": ");
    if (end == std::string::npos) continue;
    const std::string key = line.substr(line.find('"') + 1, end - line.find('"') - 1);
    // The rows of one table of queries or attributes are all read alike.
    if (std::isupper(key[0]) && table_rows++ % 25 != 0) continue;
    lines[index].insert(end, "q");
    EXPECT_EQ(error_of_file("profile", core::join(lines, "\n")),
              fmt::format(R"(f:{0}: unknown {1} "{2}q"; did you mean "{2}"?)", index + 1,
                          key.starts_with("CU_") ? "attribute" : "key", key));
    lines[index] = line;
    ++tried;
  }
  EXPECT_GT(tried, 60);
}

TEST_F(InputMistakes, AWrongValueGetsItsLineAndCause) {
  const std::pair<const char*, const char*> rows[] = {
      {R"("cuda": "h10")", R"(unknown profile "h10"; did you mean "h100"?)"},
      {R"("cuda": null)", "cuda must be an object, but is null"},
      {R"("cuda": {"attributes": {"warp_size": 1}})", R"(mean "CU_DEVICE_ATTRIBUTE_WARP_SIZE"?)"},
      {R"("cuda": {"attributes": {"CU_DEVICE_ATTRIBUTE_NUMA_ID": -2}})",
       "must be a whole number from -1 to 2147483647, but is -2"},
      {R"("cuda": {"total_memory": "8G"})", R"(from 0, but is the string "8G")"},
      {R"("cuda": {"total_memory": 18446744073709551616})", "but is 18446744073709551616"},
      {R"("cuda": {"total_memory": 1e999})", ": number overflow parsing '1e999'"},
      {R"("hip": {"devices": 65})", "devices is 65, but must be from 1 to 64"},
      {R"("hip": {"devices": -1})", "devices must be a whole number from 1 to 64, but is -1"},
      {R"("hip": {"attributes": []})", "attributes must be an object, but is a list"},
      {R"("level_zero": {"api_version": "1"})", "expected a version such as 1.17"},
      {R"("level_zero": {"queue_groups": [{"compute": true}]})", R"("queues" is missing)"},
      {R"("level_zero": {"sub_group_sizes": [16, "32"]})", "sub_group_sizes must be a whole"},
      {R"("opencl": {"device": {"CL_DEVICE_TYPE": "gpu"}})", R"(mean "CL_DEVICE_TYPE_GPU"?)"},
      {R"("opencl": {"CL_DEVICE_NAME": "x"})", "; the choices are platform, device, devices"},
      {R"("opencl": {"a\nb\u001b": 1})", R"(unknown key "a\nb\x1b")"},
      {R"("version": 1)", R"(key "version" is given twice; the first is on line 1)"},
      {R"("extends": ["h100"])", "extends must be a string, but is a list"},
      {R"("extends": "")", R"(unknown profile "")"},
      {R"("extends": "h100",)", "(JSON allows no comma after the last item)"},
      {R"("description": [1,])", "(JSON allows no comma after the last item)"},
      {"# why", "(a comment begins with //)"},
      {"'extends': 'h100'", "(quotes must be plain double ones)"},
      {"“extends”: “h100”", "(quotes must be plain double ones)"},
      {"\"description\": \"caf\xE9\"", "(save the file as UTF-8)"}};
  for (const auto& [members, why] : rows) {
    const std::string error = error_of_file("profile", profile(members));
    EXPECT_TRUE(begins(error, "f:2: ")) << members;
    EXPECT_TRUE(has(error, why));
  }
}

TEST_F(InputMistakes, EachLimitIsWhereTheManualSays) {
  const auto nested = [](std::size_t depth) {
    return profile("\"description\": " + std::string(depth - 1, '[') + std::string(depth - 1, ']'));
  };
  const auto wide = [](int values) {
    std::string members = "\"0\": 0";
    for (int key = 1; key < values - 3; ++key) members += ",\"" + std::to_string(key) + "\":0";
    return profile("\"description\": {" + members + "}");
  };
  EXPECT_EQ(error_of_file("profile", nested(16)), "");
  EXPECT_EQ(error_of_file("profile", nested(17)), "f:2: nested more than 16 deep");
  EXPECT_EQ(error_of_file("profile", wide(20'000)), "");
  EXPECT_EQ(error_of_file("profile", wide(20'001)), "f:2: more than 20000 values");

  write("17", R"({"version": 1})");
  for (int link = 0; link < 17; ++link) {
    write(std::to_string(link), profile(R"("extends": ")" + std::to_string(link + 1) + '"'));
  }
  EXPECT_EQ(error_of_file("profile", profile(R"("extends": "2")")), "");
  EXPECT_EQ(error_of_file("profile", profile(R"("extends": "1")")),
            "16:2: more than 16 references to other files");
}

TEST_F(InputMistakes, AProfileExtendsAFileThatIsNamedFromItsOwnFolder) {
  expect_status(0, "mkdir -p a/b");
  write("a/b/base.json",
        profile(R"("opencl": {"devices": 5, "platform": {"CL_PLATFORM_NAME": "B"}})"));
  write("a/extends.json", profile(R"("extends": "b/base.json", "opencl": {"devices": 2})"));
  write("a/section.json", profile(R"("opencl": "extends.json")"));
  EXPECT_EQ(sh("gpumock run --stacks off --profile a/section.json -- labeller x").out, "B: 2\n");
}

TEST_F(InputMistakes, AnErrorInAnExtendedFileIsPlacedThere) {
  write("typo.json", profile("\n\"hip\": {\"attributes\": {\"WrapSize\": 64}}"));
  write("cycle.json", profile("\n\"cuda\": \"./f\""));
  const std::pair<std::string, const char*> rows[] = {
      {"typo.json", R"(typo.json:3: unknown key "WrapSize"; did you mean "WarpSize"?)"},
      {"cycle.json", "cycle.json:3: the profiles form a cycle: f -> cycle.json -> ./f"},
      {"f", "f:2: the profiles form a cycle: f -> f"},
      {"absent.json", "f:2: cannot read profile absent.json: No such file or directory"}};
  for (const auto& [base, error] : rows) {
    EXPECT_EQ(error_of_file("profile", profile(R"("extends": ")" + base + '"')), error);
  }
}

TEST_F(InputMistakes, AnySectionIsCheckedBeforeAProgramOfAnotherApiDoesAnything) {
  write("p", profile(R"("level_zero": {"slises": 1})"));
  for (const std::string start : {"gpumock run --profile p -- ", "GPUMOCK_PROFILE=p gpumock sweep ",
                                  "GPUMOCK_PROFILE=p OCL_ICD_VENDORS=\"$FAKES/vendors/\" "}) {
    const Outcome run = expect_status(2, start + "labeller x");
    EXPECT_TRUE(has(run.err, R"(p:2: unknown key "slises"; did you mean "slices"?)"));
    EXPECT_EQ(run.out, "");
  }
}

using InputVariables = InputTest;

TEST_F(InputVariables, AMistypedNameGetsANoteAndStillReachesTheProgram) {
  const std::pair<std::string, const char*> rows[] = {
      {"GPUMOCK_SHEDULE", "GPUMOCK_SCHEDULE"}, {"GPUMOCK_SUPPRESSIONS", "GPUMOCK_SUPPRESS"},
      {"GPUMOCK_DEVICE", "GPUMOCK_DEVICES"},   {"GPU_MOCK_SEED", "GPUMOCK_SEED"},
      {"gpumock_strict", "GPUMOCK_STRICT"},    {"GPUMOCK_DRIVERS", "GPUMOCK_DRIVER"}};
  for (const auto& [name, meant] : rows) {
    const Outcome run = expect_status(0, fmt::format("{0}=7 gpumock run -- printenv {0}", name));
    EXPECT_EQ(run.out, "7\n");
    EXPECT_TRUE(begins(
        run.err, fmt::format("gpumock: note: {} has no effect; did you mean {}?\n", name, meant)));
  }
}

TEST_F(InputVariables, TheNoteComesOnceWithOrWithoutTheCommandAndSparesOtherNames) {
  write("all.supp", "*:cl");
  variables_.insert({{"GPUMOCK_SUPPRESS", "all.supp"},
                     {"GPUMOCK_SEDE", "1"},
                     {"GPUMOCK_DIR", "1"},
                     {"GPUMOCK_ROOT", "1"},
                     {"GPUMOCK_PROFILE_DIR", "1"},
                     {"GPU_MAX_HEAP_SIZE", "1"}});
  const std::string note =
      "gpumock: note: GPUMOCK_SEDE has no effect; did you mean GPUMOCK_SEED?\n";
  EXPECT_EQ(expect_status(0, "OCL_ICD_VENDORS=\"$FAKES/vendors/\" labeller x").err, note);
  EXPECT_EQ(expect_status(0, "gpumock run -- labeller x").err,
            note +
                "gpumock: totals: 0 launches, 0 bytes copied, at most 8 bytes of device memory\n"
                "gpumock: summary: 0 errors, 0 warnings, 2 suppressed\n");
}

}  // namespace input_tests::mistakes
