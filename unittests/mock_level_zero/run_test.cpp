// Whole programs, and the choice of driver.
#include "unittests/support/shell.hpp"

namespace process_tests {
namespace {

class LevelZeroRun : public ShellTest {
 protected:
  LevelZeroRun() { variables_["CLIENT"] = ZE_CLIENT; }
};

TEST_F(LevelZeroRun, AProgramGetsTheFakeAlone) {
  EXPECT_EQ(output_of(R"(gpumock run --strict --devices 3 -- "$CLIENT")"),
            "1 drivers, 3 devices\n");
  EXPECT_EQ(output_of(R"(ZE_ENABLE_ALT_DRIVERS=libother.so,libmock_level_zero.so \
                         ZE_ENABLE_NULL_DRIVER=1 gpumock run -- "$CLIENT")"),
            "1 drivers, 1 devices\n");
}

TEST_F(LevelZeroRun, VariablesSayWhichCardsAndTilesAreDevices) {
  const std::pair<std::string, std::string> cases[] = {
      {"ZE_FLAT_DEVICE_HIERARCHY=FLAT", "6"},
      {"ZE_FLAT_DEVICE_HIERARCHY=COMBINED ZE_AFFINITY_MASK=5,0,1,9", "3"},
      {"ZE_AFFINITY_MASK=2,0.1", "2"}};
  for (const auto& [variables, count] : cases) {
    EXPECT_EQ(output_of(variables + R"( gpumock run --strict --devices 3 -- "$CLIENT")"),
              "1 drivers, " + count + " devices\n");
  }
}

TEST_F(LevelZeroRun, ARecordingLeavesOutWhatNoLayerWouldSee) {
  sh(R"(gpumock compare --driver fake --record r.json --fail zeContextCreate -- "$CLIENT")");
  EXPECT_EQ(output_of("grep -c entries r.json; grep -c zeContextCreate r.json || true"), "1\n0\n");
}

TEST_F(LevelZeroRun, AReportBeginsAtTheProgramsOwnLine) {
  expect_status(86, R"(ZE_ENABLE_ALT_DRIVERS=libmock_level_zero.so,libmock_level_zero.so \
                       ZE_ENABLE_VALIDATION_LAYER=1 gpumock run --json report.json -- "$CLIENT" leak)");
  const Report written = report();
  EXPECT_EQ(written.each("rule"), Strings{"leak"});
  EXPECT_EQ(written["/findings/0/api"], "level_zero");
  EXPECT_EQ(written["/findings/0/stacks/0/frames/0/function"], "main");
}

TEST_F(LevelZeroRun, TheHostCannotTouchDeviceMemory) {
  EXPECT_NE(sh(R"(gpumock run --json report.json -- "$CLIENT" touch)").status, 0);
  EXPECT_EQ(report().each("rule"), Strings{"device-pointer-on-host"});
}

TEST_F(LevelZeroRun, AWrongProfileIsRefusedWithItsLine) {
  for (const char* mistake : {R"("driver_version": "1.15")", R"("driver_version": "1.15.70000")",
                              R"("api_version": "2.0")", R"("sub_group_sizes": [])",
                              R"("queue_groups": [{"copies": true}])", R"("colour": 1)"}) {
    write("p.json", std::string("{\"version\": 1,\n\"level_zero\": {") + mistake + "}}");
    const Outcome outcome = expect_status(2, R"(gpumock run --profile p.json -- "$CLIENT")");
    EXPECT_NE(outcome.err.find("p.json:2"), std::string::npos) << outcome.err;
  }
}

TEST_F(LevelZeroRun, AskingForRealDriversLeavesTheFakeOut) {
  const char* script = R"("$UNITTESTS" --gtest_also_run_disabled_tests \
                          --gtest_filter=LevelZeroRunProbe.* | grep ^drivers:)";
  variables_["ZE_ENABLE_ALT_DRIVERS"] = "libother.so,libmock_level_zero.so";
  EXPECT_EQ(output_of(script), "drivers: " + variables_["FAKES"] + "/libmock_level_zero.so 1\n");
  variables_["GPUMOCK_DRIVER"] = "real";
  EXPECT_EQ(output_of(script), "drivers: libother.so 0\n");
}

// The program of the test above.
TEST(LevelZeroRunProbe, DISABLED_PrintsItsChoice) {
  const char* drivers = std::getenv("ZE_ENABLE_ALT_DRIVERS");
  ASSERT_NE(drivers, nullptr);
  std::printf("drivers: %s %d\n", drivers, gpumock::on_fake("level_zero") ? 1 : 0);
}

}  // namespace
}  // namespace process_tests
