// Files of release 0.1.0 still open, and reports keep what its reports have. The fixtures in data/
// were written or read by that release, and are never changed.
#include "unittests/input/support.hpp"

namespace input_tests::formats {

class InputFormats : public InputTest {
 protected:
  // What depends on the build or on wording must only be there, and be of the same sort.
  void expect_fields_of(const std::string& fixture) const {
    const Report now = report();
    write("released.json", fixture_text(fixture));
    for (const auto& [pointer, value] : report("released.json").values) {
      // The outer frames are the C library's.
      if (pointer.find("/frames/") != pointer.find("/frames/0/")) continue;
      const std::string field = pointer.substr(pointer.rfind('/') + 1);
      if (field == "line" || field == "offset" || field == "calls") {
        EXPECT_GT(std::stol(now[pointer]), 0) << pointer;
      } else if (field == "file" || field == "library") {
        EXPECT_TRUE(now[pointer].ends_with(value)) << pointer;
      } else if (field == "message") {
        EXPECT_NE(now[pointer], "") << pointer;
      } else {
        EXPECT_EQ(now[pointer], value) << pointer;
      }
    }
    expect_status(1, R"sh(grep -E ': "([0-9]+|null)"' report.json)sh");
  }
};

TEST_F(InputFormats, AVersion1ProfileOpens) {
  EXPECT_EQ(sh(R"(gpumock run --stacks off --profile "$DATA/profile-v1.json" -- labeller x)").out,
            "Released: 2\nSecond: 3\n");
}

TEST_F(InputFormats, AVersion1SuppressionFileOpens) {
  EXPECT_TRUE(has(
      expect_status(0, R"(gpumock run --suppress "$DATA/suppressions-v1.supp" -- labeller x)").err,
      "gpumock: summary: 0 errors, 0 warnings, 2 suppressed\n"));
}

// unittests/cli has the report of a program that exits.
TEST_F(InputFormats, TheReportOfACrashKeepsItsFields) {
  expect_status(134, "gpumock run --json report.json -- labeller x abort");
  expect_fields_of("crash-report-v1.json");
}

TEST_F(InputFormats, TheReportOfASweepKeepsItsFields) {
  expect_status(86, "gpumock sweep --json report.json -- labeller x");
  expect_fields_of("sweep-report-v1.json");
}

}  // namespace input_tests::formats
