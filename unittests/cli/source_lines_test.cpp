// Source lines, however the program was compiled.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::source_lines {

using testing::ContainsRegex;

class SourceLines : public ShellTest, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (!has_program(GetParam())) GTEST_SKIP() << GetParam() << " is not installed";
  }

  Outcome compile(const std::string& flags) const {
    return sh(
        GetParam() + (" " + flags) +
        R"( -I"$OPENCL_INCLUDE" "$TESTS/cli/programs/story.c" "$OPENCL_LOADER" -o 'my story')");
  }

  void expect_whole_story() const {
    const std::string err = expect_status(86, "gpumock run -- './my story'").err;
    const auto row = [](const std::string& start, const char* comment) {
      return start + " +" + place_of("story.c", comment) + "\n";
    };
    EXPECT_THAT(err, ContainsRegex("^gpumock: error: double-release[^\n]*\n" +
                                   row("[a-z ]+ main", "second release") +
                                   row("  released at +main", "first release") +
                                   row("  created at +make_buffer", "buffer made") +
                                   row(" +main", "helper called")));
  }
};

INSTANTIATE_TEST_SUITE_P(, SourceLines, testing::Values("gcc", "clang"),
                         [](const auto& compiler) { return std::string(compiler.param); });

TEST_P(SourceLines, AreRightWithAndWithoutOptimisationAndPie) {
  for (const std::string flags :
       {"-O0 -fPIE -pie", "-O0 -fno-pie -no-pie", "-O2 -fPIE -pie", "-O2 -fno-pie -no-pie"}) {
    SCOPED_TRACE(flags);
    ASSERT_EQ(compile("-g " + flags).status, 0);
    expect_whole_story();
  }
}

TEST_P(SourceLines, ComeFromALinkedDebugFile) {
  ASSERT_EQ(compile("-g -O0").status, 0);
  expect_status(0,
                "objcopy --only-keep-debug 'my story' story.debug && "
                "objcopy --strip-all --add-gnu-debuglink=story.debug 'my story'");
  expect_whole_story();
}

TEST_P(SourceLines, AreNeverSoughtThroughDebuginfod) {
  ASSERT_EQ(compile("-O0").status, 0);
  EXPECT_THAT(expect_status(86, "gpumock run -- env LD_DEBUG=files './my story'").err,
              testing::Not(testing::HasSubstr("libdebuginfod")));
}

TEST_P(SourceLines, ComeNeitherFromAStaleDebugFileNorFromDebuginfod) {
  ASSERT_EQ(compile("-g -O0").status, 0);
  expect_status(
      0,
      "objcopy --only-keep-debug 'my story' story.debug && "
      "objcopy --strip-debug --add-gnu-debuglink=story.debug 'my story' && echo >>story.debug");
  const std::string printed =
      expect_status(86, "gpumock run -- env LD_DEBUG=files './my story'").err;
  EXPECT_THAT(printed, ContainsRegex("created at +make_buffer +my story\\+0x"));
  EXPECT_THAT(printed, testing::Not(testing::HasSubstr("libdebuginfod")));
}

TEST_P(SourceLines, GiveWayToFunctionAndOffsetWithoutDebugInformation) {
  ASSERT_EQ(compile("-O0").status, 0);
  EXPECT_THAT(expect_status(86, "gpumock run -- './my story'").err,
              ContainsRegex("created at +make_buffer +my story\\+0x[0-9a-f]+\n"));
}

TEST_P(SourceLines, AreRightUnderAddressSanitizerWhichFindsNothingOfOurs) {
  if (const Outcome built = compile("-g -O1 -fsanitize=address"); built.status != 0) {
    GTEST_SKIP() << "cannot link AddressSanitizer: " << built.err;
  }
  expect_whole_story();
  EXPECT_EQ(expect_status(0, "gpumock run -- './my story' correct").err, "");
}

}  // namespace process_tests::source_lines
