// The ordering checks that need a whole process.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests {
namespace {

class WholeProgram : public ShellTest {};

TEST_F(WholeProgram, ARaceIsFoundEvenIfOneCommandNeverRuns) {
  for (const std::string schedule : {"eager", "lazy", "random"}) {
    const std::string run = "gpumock run --json report.json --schedule " + schedule;
    expect_status(86, run + " pipeline race");
    EXPECT_EQ(report().each("rule"), Strings{"race"}) << schedule;
    expect_status(0, run + " --strict pipeline none");
  }
}

TEST_F(WholeProgram, AddressSanitizerTellsOfFreedAndOutOfScopeMemory) {
  const Outcome built = sh(
      R"sh(cc -g -fsanitize=address -DCL_TARGET_OPENCL_VERSION=300 -I"$OPENCL_INCLUDE" \
              "$TESTS/cli/programs/pipeline.c" "$OPENCL_LOADER" -o checked)sh");
  if (built.status != 0) GTEST_SKIP() << "cc cannot build with AddressSanitizer: " << built.err;
  // LeakSanitizer cannot run where a process may not trace its own threads.
  if (sh("gpumock run ./checked none").err.find("LeakSanitizer") == std::string::npos) {
    expect_status(0, "gpumock run ./checked callback");
  }
  variables_["ASAN_OPTIONS"] = "detect_stack_use_after_return=1:detect_leaks=0";
  for (const std::string schedule : {"eager", "lazy"}) {
    const std::string run = "gpumock run --json report.json --schedule " + schedule + " ./checked ";
    expect_status(0, run + "none");
    for (const auto& [flaw, words] :
         {std::pair{"freed", "was freed before"}, {"scope", "freed or left its scope"}}) {
      EXPECT_THAT(expect_status(86, run + flaw).err, testing::HasSubstr(words));
      EXPECT_EQ(report().each("rule"), Strings{"host-memory-changed"}) << schedule << ' ' << flaw;
    }
  }
  EXPECT_THAT(expect_status(86, "gpumock sweep ./checked crash").err,
              testing::HasSubstr("a crash (an AddressSanitizer error)"));
}

}  // namespace
}  // namespace process_tests
