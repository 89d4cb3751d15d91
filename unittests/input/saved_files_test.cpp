// Profiles and suppression files as people save them, and things that are not such files.
#include <random>

#include "unittests/input/support.hpp"

namespace input_tests::saved_files {

using namespace std::string_literals;

// Each keeps the numbers of the lines.
Strings ways_to_save(const std::string& text, const std::string& comment) {
  const std::string windows = replaced(text, "\n", "\r\n");
  return {text,
          windows,
          "\xEF\xBB\xBF" + windows,
          replaced(text, "\n", "\r"),
          replaced(text, "\n", "\n\xEF\xBB\xBF"),
          "\t " + replaced(text, "\n", " \t\n\t "),
          replaced(text, "\n", " " + comment + " caf\xE9\n"),
          text + "\n \n\n" + comment,
          text.substr(0, text.size() - 1)};
}

using InputFiles = InputTest;

TEST_F(InputFiles, MeanTheSameHoweverTheyAreSaved) {
  const Strings profiles =
      ways_to_save("{\"version\": 1,\n\n\"opencl\": {\"devices\": 3}}\n", "//");
  const Strings suppressions = ways_to_save("invalid-call:Marker$\n\nleak:CreateBuffer$\n", "#");
  for (std::size_t way = 0; way < profiles.size(); ++way) {
    write("p", profiles[way]);
    write("s", suppressions[way]);
    const Outcome run = sh("gpumock run --stacks off --profile p --suppress s -- labeller x");
    EXPECT_EQ(run.out + run.err,
              "gpumock: 3\n"
              "gpumock: totals: 0 launches, 0 bytes copied, at most 8 bytes of device memory\n"
              "gpumock: summary: 0 errors, 0 warnings, 2 suppressed\n")
        << way;
  }
}

TEST_F(InputFiles, HaveTheirErrorsOnTheSameLine) {
  for (const std::string& text : ways_to_save("{\"version\": 1,\n\n\"opncl\":\n{}}\n", "//")) {
    EXPECT_EQ(error_of_file("profile", text),
              R"(f:3: unknown key "opncl"; did you mean "opencl"?)");
  }
  for (const std::string& text : ways_to_save("leak:a\n\nuse_after_release:b\n", "#")) {
    EXPECT_EQ(error_of_file("suppress", text),
              R"(f:3: unknown rule "use_after_release"; did you mean "use-after-release"?)");
  }
}

TEST_F(InputFiles, WhatIsNoTextIsRefused) {
  const std::pair<std::string, const char*> rows[] = {
      {"l\0e\0"s, "it has NUL bytes, as binary and UTF-16 files do; save it as UTF-8"},
      {"\xFF\xFE\0\0l\0\0\0"s, "it has NUL bytes"},
      {"\xFF\xFEl\0e\0"s, "it has NUL bytes"},
      {"\xFE\xFF\0l\0e"s, "it has NUL bytes"},
      {std::string((1 << 20) + 1, '#'), "it is larger than 1 MiB"}};
  for (const auto& [bytes, why] : rows) {
    EXPECT_TRUE(
        begins(error_of_file("suppress", bytes), "cannot read suppression file f: "s + why));
  }
  EXPECT_EQ(error_of_file("suppress", std::string(1 << 20, '#')), "");
}

TEST_F(InputFiles, WhatIsNoFileIsRefusedBeforeTheProgramStarts) {
  expect_status(0, "mkdir folder && mkfifo pipe && ln -s loop loop");
  const std::pair<std::string, const char*> rows[] = {
      {"--profile folder", "profile folder: Is a directory"},
      {"--suppress folder", "suppression file folder: Is a directory"},
      {"--profile pipe", "profile pipe: it is a pipe that nothing writes to"},
      {"--suppress loop", "loop: Too many levels of symbolic links"},
      {"--profile /dev/zero", "it is larger than 1 MiB"},
      {"--profile h100.json", R"(No such file or directory; did you mean the built-in "h100"?)"}};
  for (const auto& [option, why] : rows) {
    const Outcome run = expect_status(2, "gpumock run " + option + " -- echo started");
    EXPECT_TRUE(has(run.err, why));
    EXPECT_EQ(run.out, "");
  }
}

TEST_F(InputFiles, AFileThatMayNotBeReadIsRefused) {
  if (sh("touch f && chmod 0 f && cat f").status == 0)
    GTEST_SKIP() << "this user may read any file";
  EXPECT_TRUE(
      has(expect_status(2, "gpumock run --suppress f -- true").err, "f: Permission denied"));
}

TEST_F(InputFiles, ASingleProcessMayReadAPipe) {
  EXPECT_EQ(expect_status(0, R"(echo '*:cl' |
      GPUMOCK_SUPPRESS=/dev/stdin OCL_ICD_VENDORS="$FAKES/vendors/" labeller x)")
                .err,
            "");
}

// Any other exception, or a crash, fails the test too.
TEST_F(InputFiles, AMutantOpensOrGetsOneLineWithItsPlace) {
  const Strings insertions{"",      "\"", "{",       "}",           "[",   "]",  ",",
                           ":",     "\n", "-",       "0",           "\\",  "/*", "\xff",
                           "1e999", "{}", "\\u001b", "99999999999", "\x1b"};
  std::minstd_rand random(1);
  for (const auto& [option, file] :
       {std::pair{"profile", "profile-v1.json"}, {"suppress", "suppressions-v1.supp"}}) {
    const std::string original = fixture_text(file);
    int refused = 0;
    for (int round = 0; round < 100; ++round) {
      std::string text = original;
      // Half of them land on a value.
      std::size_t at = random() % text.size();
      if (round % 2 == 0) at = std::min(text.find(':', at), text.size() - 2) + 2;
      const std::size_t removed = random() % 4;
      text.replace(at, removed, insertions[random() % insertions.size()]);
      const std::string error = error_of_file(option, text);
      if (error.empty()) continue;
      ++refused;
      EXPECT_TRUE(begins(error, "f:"));
      EXPECT_TRUE(lines_of(error).size() == 1 && is_plain_text(error) && error.size() < 400)
          << error;
    }
    EXPECT_TRUE(refused > 0 && refused < 100) << refused;
  }
}

}  // namespace input_tests::saved_files
