// Which driver a test binary, or a program under `gpumock run`, gets.
#include <CL/cl.h>
#include <gmock/gmock.h>

#include <iostream>
#include <vector>

#include "unittests/support/shell.hpp"

namespace process_tests::drivers {

using testing::HasSubstr;
using testing::Not;

// These two hold on any driver. The tests below run them again, in other environments.
TEST(DriverProbe, SeesTheFakePlatformExactlyWhenOnTheFake) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  ASSERT_EQ(clGetPlatformIDs(std::size(platforms), platforms, &count), CL_SUCCESS);
  std::vector<std::string> names;
  for (cl_uint i = 0; i < count; ++i) {
    char name[256]{};
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, nullptr);
    names.emplace_back(name);
  }
  EXPECT_EQ(testing::Value(names, testing::Contains("gpumock")), gpumock::on_fake("opencl"));
  std::cout << "platforms: " << testing::PrintToString(names) << '\n';
}

class DriverProbeOnFake : public gpumock::FakeTest {};

TEST_F(DriverProbeOnFake, RunsNowhereElse) { EXPECT_TRUE(gpumock::on_fake()); }

class DriverSelection : public LoaderTest {
 protected:
  void SetUp() override {
    if (!has_pocl()) GTEST_SKIP() << "PoCL is not installed";
    LoaderTest::SetUp();
  }

  Outcome probe(const std::string& start, int status = 0) const {
    return expect_status(status, start + " \"$UNITTESTS\" --gtest_filter='DriverProbe*'");
  }
};
INSTANTIATE_FOR_BOTH_LOADERS(DriverSelection);

constexpr const char* only_the_fake = "platforms: { \"gpumock\" }\n";
constexpr const char* pocl_in_vendors =
    "mkdir -p icds; echo libpocl.so.2 >icds/pocl.icd; OCL_ICD_VENDORS=\"$PWD/icds/\" ";

TEST_P(DriverSelection, IsTheFakeAloneByDefault) {
  for (const char* start : {"", "GPUMOCK_DRIVER=fake", "OCL_ICD_FILENAMES=", pocl_in_vendors}) {
    const std::string out = probe(start).out;
    EXPECT_THAT(out, HasSubstr("gpumock: running on the fake drivers (profile default)\n"));
    EXPECT_THAT(out, HasSubstr(only_the_fake));
    EXPECT_THAT(out, HasSubstr("[  PASSED  ] 2 tests"));
  }
}

TEST_P(DriverSelection, IsTheNamedIcdAloneAndFakeTestsSkip) {
  const std::string out = probe("OCL_ICD_FILENAMES=libpocl.so.2").out;
  EXPECT_THAT(out, HasSubstr("gpumock: running on OCL_ICD_FILENAMES=libpocl.so.2 (OpenCL: Portable "
                             "Computing Language)\n"));
  EXPECT_THAT(out, HasSubstr("platforms: { \"Portable Computing Language\" }\n"));
  EXPECT_THAT(out, HasSubstr("this test needs the fake driver\n"));
  EXPECT_THAT(out, HasSubstr("[  SKIPPED ] DriverProbeOnFake.RunsNowhereElse"));
}

TEST_P(DriverSelection, MayBeTheFakeBesideARealDriverInTheOrderNamed) {
  const std::string pocl = "Portable Computing Language";
  for (const auto& [icds, first, second] :
       {std::tuple{"libmock_opencl.so:libpocl.so.2", "gpumock", pocl.c_str()},
        {"libpocl.so.2:libmock_opencl.so", pocl.c_str(), "gpumock"}}) {
    variables_["OCL_ICD_FILENAMES"] = icds;
    for (const char* start : {"", "gpumock test --needs-fake --"}) {
      const std::string out = probe(start).out;
      EXPECT_THAT(out, HasSubstr("platforms: " + testing::PrintToString(Strings{first, second})));
      EXPECT_THAT(out, HasSubstr("[  PASSED  ] 2 tests"));
    }
    EXPECT_EQ(output_of("gpumock test -- scenario machine"),
              first + (": 1\n" + (second + std::string(": 1\n"))));
  }
  expect_status(86,
                "OCL_ICD_FILENAMES=libmock_opencl.so:libpocl.so.2 gpumock test -- scenario leak");
}

TEST_P(DriverSelection, ReachesAnyProgramThroughTheTestCommand) {
  for (const std::string& start :
       Strings{"OCL_ICD_FILENAMES=libpocl.so.2",
               "GPUMOCK_DRIVER=real OCL_ICD_VENDORS=none/ OCL_ICD_FILENAMES=libpocl.so.2",
               pocl_in_vendors + std::string("GPUMOCK_DRIVER=real")}) {
    SCOPED_TRACE(start);
    EXPECT_EQ(expect_status(86, start + " gpumock test -- scenario machine leak").out,
              "Portable Computing Language: 1\n");
    EXPECT_THAT(probe(start + " gpumock test --").out, HasSubstr("[  SKIPPED ] DriverProbeOnFake"));
    EXPECT_THAT(output_of(start + " gpumock test --needs-fake -- false"),
                HasSubstr("[  SKIPPED ]"));
    expect_status(3, start + " gpumock test -- scenario exit 3");
    expect_status(134, start + " gpumock test -- scenario abort");
  }
  EXPECT_EQ(expect_status(86, "gpumock test --devices 2 -- scenario machine leak").out,
            "gpumock: 2\n");
  EXPECT_THAT(expect_status(2, "OCL_ICD_FILENAMES=libpolc.so.2 gpumock test -- true").err,
              HasSubstr("libpolc.so.2: cannot open"));
}

TEST_P(DriverSelection, ListsTestsWhateverTheFindingsAndDrivers) {
  for (const std::string start : {"", "GPUMOCK_DRIVER=real"}) {
    EXPECT_EQ(
        output_of(start +
                  " gpumock test --needs-fake -- sh -c 'scenario leak machine' --gtest_list_tests"),
        "gpumock: 1\n");
  }
}

TEST_P(DriverSelection, MayBeTheMachinesDrivers) {
  const std::string out = probe(pocl_in_vendors + std::string("GPUMOCK_DRIVER=real")).out;
  EXPECT_THAT(
      out,
      HasSubstr(
          "gpumock: running on this machine's drivers (OpenCL: Portable Computing Language)\n"));
  EXPECT_THAT(out, HasSubstr("[  SKIPPED ] DriverProbeOnFake.RunsNowhereElse"));
}

TEST_P(DriverSelection, RunsNoTestAfterAWrongName) {
  const std::pair<const char*, const char*> cases[] = {
      {"GPUMOCK_DRIVER=reel", R"(GPUMOCK_DRIVER: unknown value "reel"; did you mean "real"?)"},
      {"OCL_ICD_FILENAMES=libpolc.so.2", "OCL_ICD_FILENAMES: libpolc.so.2: cannot open"},
      {"OCL_ICD_FILENAMES=libm.so.6", "OCL_ICD_FILENAMES: libm.so.6 has no OpenCL platform"}};
  for (const auto& [start, message] : cases) {
    const Outcome run = probe(start, 2);
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_THAT(run.out, Not(HasSubstr("RUN")));
  }
}

TEST_P(DriverSelection, IsTheFakeUnderTheCommandWhateverTheLoadersVariables) {
  EXPECT_THAT(output_of(pocl_in_vendors + std::string("scenario machine")),
              HasSubstr("Portable Computing Language"));
  for (const std::string start : {"", pocl_in_vendors, "OCL_ICD_FILENAMES=libpocl.so.2 ",
                                  "OCL_ICD_DEFAULT_PLATFORM=3 OPENCL_VENDOR_PATH=\"$PWD/icds\" "}) {
    EXPECT_EQ(output_of(start + "gpumock run -- scenario machine"), "gpumock: 1\n") << start;
    EXPECT_THAT(probe(start + "gpumock run --").out, HasSubstr(only_the_fake));
  }
}

}  // namespace process_tests::drivers
