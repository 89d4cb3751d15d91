// `gpumock run --driver real` and `gpumock compare`, on PoCL.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::layer {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class RealDriver : public LoaderTest {
 protected:
  void SetUp() override {
    LoaderTest::SetUp();
    if (!has_pocl()) GTEST_SKIP() << "PoCL is not installed";
    variables_["OCL_ICD_FILENAMES"] = "libpocl.so.2";
    variables_["STORY"] = LAYER_STORY;
  }
};
INSTANTIATE_FOR_BOTH_LOADERS(RealDriver);

TEST_P(RealDriver, ACorrectProgramGetsItsValuesAndNoFinding) {
  const Outcome run =
      expect_status(0, R"(gpumock run --driver real --strict --trace t.json -- "$STORY")");
  EXPECT_EQ(run.out, "0 8\n");
  EXPECT_EQ(run.err, "");
  EXPECT_THAT(output_of("cat t.json"), HasSubstr("twice"));
}

TEST_P(RealDriver, ADeadHandleIsNamedAndNotForwarded) {
  const Outcome run =
      expect_status(86, R"(GPUMOCK_DRIVER=real gpumock run --json report.json -- "$STORY" twice)");
  EXPECT_THAT(run.err, HasSubstr("story.c:"));
  EXPECT_THAT(report().each("rule"), ElementsAre("double-release"));
  write("known.supp", "double-release:main\n");
  expect_status(0, R"(gpumock run --driver real --suppress known.supp -- "$STORY" twice)");
}

TEST_P(RealDriver, WhatOnlyTheDriverPointsToIsLost) {
  expect_status(0, R"(gpumock run --driver real --json report.json -- "$STORY" keep)");
  EXPECT_THAT(report().each("rule"), ElementsAre("kept-at-exit"));
  expect_status(86, R"(gpumock run --driver real --json report.json -- "$STORY" lose)");
  EXPECT_THAT(report().each("rule"), ElementsAre("leak", "kept-at-exit"));
}

TEST_P(RealDriver, FaultsStrike) {
  EXPECT_EQ(output_of(R"(gpumock run --driver real --fail clCreateBuffer -- "$STORY")"), "-6 4\n");
}

TEST_P(RealDriver, TheFlagBeatsTheVariable) {
  EXPECT_THAT(output_of("GPUMOCK_DRIVER=real gpumock run --driver fake -- env"),
              Not(HasSubstr("OPENCL_LAYERS")));
}

TEST_P(RealDriver, AMachineWithNoDriverSaysSo) {
  if (sh("/sbin/ldconfig -p | grep -q libcuda.so.1").status == 0) GTEST_SKIP() << "it has CUDA";
  EXPECT_THAT(expect_status(2,
                            "unset OCL_ICD_FILENAMES; mkdir none; OCL_ICD_VENDORS=$PWD/none "
                            "gpumock run --driver real -- true")
                  .err,
              HasSubstr("no OpenCL driver and no CUDA driver"));
  EXPECT_THAT(expect_status(0, "gpumock run --driver real -- true").err,
              HasSubstr("nothing was checked"));
}

TEST_P(RealDriver, CompareFindsNoDifferenceWhereThereIsNone) {
  EXPECT_THAT(expect_status(0, R"(gpumock compare -- "$STORY" ask)").err,
              HasSubstr("no difference in 1 download and 1 failed call"));
}

TEST_P(RealDriver, CompareNamesTheFirstDifferenceBetweenHalvesFromTwoMachines) {
  expect_status(0, R"(gpumock compare --record real.json -- "$STORY")");
  expect_status(0, R"(gpumock compare --against real.json -- "$STORY")");
  const Outcome code =
      expect_status(86, R"(gpumock compare --against real.json --memory-limit 8 -- "$STORY")");
  EXPECT_THAT(code.err,
              HasSubstr("fake: clCreateBuffer fails with CL_MEM_OBJECT_ALLOCATION_FAILURE"));
  EXPECT_THAT(code.err, HasSubstr("real: clEnqueueReadBuffer fetches 16 bytes"));
  const Outcome bytes = expect_status(86, R"(gpumock compare -- "$STORY" vendor)");
  EXPECT_THAT(bytes.err, HasSubstr("fake: clEnqueueReadBuffer fetches 16 bytes with CRC-32"));
  EXPECT_THAT(bytes.err, HasSubstr("story.c:"));
}

TEST_P(RealDriver, CompareLooksPastAQueryThatOneDeviceLacks) {
  expect_status(0, R"(gpumock compare --record real.json -- "$STORY")");
  expect_status(0, R"(sed -i 's/"entries": \[/&{"function": "clGetDeviceInfo", "code": -30, )"
                   R"("code_name": "CL_INVALID_VALUE", "stack": ""},/' real.json)");
  const std::string compare = "gpumock compare --against real.json ";
  const std::string harmless = expect_status(86, compare + R"(-- "$STORY")").err;
  EXPECT_THAT(harmless, HasSubstr("real: clGetDeviceInfo fails with CL_INVALID_VALUE"));
  EXPECT_THAT(harmless, HasSubstr("no difference in 1 download"));
  EXPECT_THAT(expect_status(86, compare + R"(--memory-limit 8 -- "$STORY")").err,
              HasSubstr("real: clEnqueueReadBuffer fetches 16 bytes"));
}

TEST_P(RealDriver, CompareRefusesWhatIsNoRecording) {
  write("cut.json", R"({"recording": 1, "driver": "real", "status": 0, "entries": [{}]})");
  EXPECT_THAT(expect_status(2, "gpumock compare --against cut.json -- true").err,
              HasSubstr("cut.json is no recording"));
  EXPECT_THAT(expect_status(2, "gpumock compare --against none.json -- true").err,
              HasSubstr("cannot read none.json"));
  expect_status(127, "gpumock compare -- no-such-program");
}

}  // namespace process_tests::layer
