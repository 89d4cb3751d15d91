// Platforms, their queries and their extension functions.
#include <CL/cl_ext.h>

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::platform {
namespace {

using testing::Contains;
using testing::StartsWith;
using testing::UnorderedElementsAreArray;

using ClPlatform = DeviceTest;

TEST_F(ClPlatform, IsListed) {
  cl_uint count = 0;
  EXPECT_OK(clGetPlatformIDs(0, nullptr, &count));
  std::vector<cl_platform_id> platforms(count);
  EXPECT_OK(clGetPlatformIDs(count, platforms.data(), nullptr));
  EXPECT_THAT(platforms, Contains(platform));
}

TEST_F(ClPlatform, DescribesItself) {
  const Info info{clGetPlatformInfo, platform};
  EXPECT_EQ(info.text(CL_PLATFORM_PROFILE), "FULL_PROFILE");
  EXPECT_THAT(info.text(CL_PLATFORM_VERSION), StartsWith("OpenCL 3.0 "));
  EXPECT_EQ(info.get<cl_version>(CL_PLATFORM_NUMERIC_VERSION) >> CL_VERSION_PATCH_BITS,
            cl_version{CL_MAKE_VERSION(3, 0, 0)} >> CL_VERSION_PATCH_BITS);
  EXPECT_NE(info.text(CL_PLATFORM_NAME), "");
  EXPECT_NE(info.text(CL_PLATFORM_VENDOR), "");
  EXPECT_NE(info.text(CL_PLATFORM_ICD_SUFFIX_KHR), "");
  EXPECT_EQ(info.bytes(CL_PLATFORM_HOST_TIMER_RESOLUTION).size(), sizeof(cl_ulong));
  info.expect_bad_queries_rejected(CL_PLATFORM_NAME);
}

TEST_F(ClPlatform, ListsTheSameExtensionsWithAndWithoutVersions) {
  const Info info{clGetPlatformInfo, platform};
  std::vector<std::string> names;
  for (const auto& entry : info.list<cl_name_version>(CL_PLATFORM_EXTENSIONS_WITH_VERSION)) {
    names.emplace_back(entry.name);
  }
  EXPECT_THAT(names, Contains("cl_khr_icd"));
  EXPECT_THAT(split(info.text(CL_PLATFORM_EXTENSIONS), ' '), UnorderedElementsAreArray(names));
}

TEST_F(ClPlatform, FindsNoFunctionOfAnUnknownName) {
  EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunctionKHR"), nullptr);
}

TEST_F(ClPlatform, BuildsAfterTheCompilerIsUnloaded) {
  EXPECT_OK(clUnloadPlatformCompiler(platform));
  const Context context = make_context();
  const char* source = "kernel void nothing() {}";
  const Program program = own(clCreateProgramWithSource(context, 1, &source, nullptr, &error));
  EXPECT_OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
}

}  // namespace
}  // namespace gpumock::conformance::platform
