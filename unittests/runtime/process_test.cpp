// What only a process of its own can show: a missing loader, no platforms, and exit.
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support.hpp"

namespace runtime_tests::process {

using testing::HasSubstr;

class RuntimeProcess : public gpumock::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  // The client's standard output and error.
  static std::string run_client(const std::string& environment, rt::backend which = opencl) {
    const std::string command = "env " + environment + " '" GPUMOCK_RUNTIME_CLIENT "' " +
                                std::string(rt::to_string(which)) + " 2>&1";
    FILE* pipe = popen(command.c_str(), "r");
    if (!pipe) return "cannot run " + command;
    std::string output;
    std::array<char, 256> line{};
    while (std::fgets(line.data(), line.size(), pipe)) output += line.data();
    EXPECT_EQ(pclose(pipe), 0) << output;
    return output;
  }

  std::string loader_path() const { return folder + "/libOpenCL.so.1"; }
  std::string run_with_that_loader() const {
    return run_client("LD_LIBRARY_PATH='" + folder + "'");
  }

  std::string folder = testing::TempDir() + "runtime-XXXXXX";
};

TEST_F(RuntimeProcess, ALoaderThatCannotBeOpenedGivesNoPlatforms) {
  std::ofstream(loader_path()) << "not a library";
  EXPECT_THAT(run_with_that_loader(),
              HasSubstr("platforms: 0\nplatform: no opencl device: cannot open the OpenCL loader"));
}

TEST_F(RuntimeProcess, ALoaderThatLacksAFunctionGivesNoPlatforms) {
  Dl_info c_library{};
  ASSERT_NE(dladdr(dlsym(RTLD_NEXT, "getppid"), &c_library), 0);
  std::filesystem::create_symlink(c_library.dli_fname, loader_path());
  EXPECT_THAT(run_with_that_loader(),
              HasSubstr("platforms: 0\nplatform: no opencl device: libOpenCL.so.1 lacks cl"));
}

TEST_F(RuntimeProcess, ALoaderWithoutDriversGivesNoPlatforms) {
  EXPECT_EQ(run_client("-u OCL_ICD_FILENAMES OCL_ICD_VENDORS='" + folder + "'"),
            "loader linked: no\n"
            "platforms: 0\n"
            "platform: no opencl device: no usable platform is installed\n");
}

TEST_F(RuntimeProcess, ObjectsWorkAndAreReleasedInStaticDestructors) {
  const std::string output = run_client("");
  EXPECT_THAT(output, HasSubstr("at exit: 42\n"));
  EXPECT_THAT(output, testing::Not(HasSubstr("gpumock: error")));
}

class RuntimeDrivers : public RuntimeProcess, public testing::WithParamInterface<rt::backend> {};
INSTANTIATE_FOR_BACKENDS(RuntimeDrivers, level_zero, cuda, hip);

TEST_P(RuntimeDrivers, OneThatCannotBeOpenedGivesItsReasonAndHidesNoOther) {
  if (!is_fake(GetParam()) || !gpumock::on_fake()) skip("it needs the fakes");
  for (const char* name : {"libze_loader.so.1", "libcuda.so.1", "libamdhip64.so.5",
                           "libamdhip64.so.6", "libamdhip64.so.7"}) {
    std::ofstream(folder + '/' + name) << "not a library";
  }
  const std::string environment = "-u LD_PRELOAD LD_LIBRARY_PATH='" + folder + "'";
  EXPECT_THAT(run_client(environment, GetParam()),
              HasSubstr("platforms: 0\nplatform: no " + std::string(rt::to_string(GetParam())) +
                        " device: cannot open the "));
  EXPECT_THAT(run_client(environment, opencl), HasSubstr("at exit: 42\n"));
}

TEST_P(RuntimeDrivers, ObjectsWorkAndAreReleasedInStaticDestructors) {
  if (!is_fake(GetParam())) skip("a real driver may have shut down by then");
  const std::string output = run_client("", GetParam());
  EXPECT_THAT(output, HasSubstr("at exit: 42\n"));
  EXPECT_THAT(output, testing::Not(HasSubstr("gpumock: error")));
}

}  // namespace runtime_tests::process
