// Drivers that fail, and drivers that can do less.
#include <array>
#include <cstring>

#include "support.hpp"

namespace runtime_tests::faults {

using testing::_;
using testing::IsEmpty;

// Answers a clGet*Info call with the bytes of `value`.
template <typename T>
auto answer_with(T value) {
  return
      [value](auto /*handle*/, cl_uint /*name*/, std::size_t room, void* out, std::size_t* size) {
        if (out && room < sizeof value) return CL_INVALID_VALUE;
        if (out) std::memcpy(out, &value, sizeof value);
        if (size) *size = sizeof value;
        return CL_SUCCESS;
      };
}

class RuntimeFaults : public gpumock::FakeTest {};

TEST_F(RuntimeFaults, AFailedReleaseThrowsNothing) {
  std::optional<rt::context> context(rt::device::first(opencl));
  cl_context handle = rt::get_native<opencl>(*context);
  clReleaseContext(handle);
  gpumock::fail("clReleaseContext@1=CL_OUT_OF_RESOURCES");
  context.reset();
  EXPECT_EQ(gpumock::refcount(handle), 1);
  clReleaseContext(handle);
}

TEST_F(RuntimeFaults, ABuildErrorSurvivesTheLossOfItsLog) {
  const rt::context context(rt::device::first(opencl));
  gpumock::fail("clBuildProgram=CL_BUILD_PROGRAM_FAILURE");
  gpumock::fail("clGetProgramBuildInfo");
  EXPECT_RT_ERROR(build, "no log: clGetProgramBuildInfo", build_kernels(context));
}

TEST_F(RuntimeFaults, APlatformMayHaveNoDevices) {
  gpumock::fail("clGetDeviceIDs=CL_DEVICE_NOT_FOUND");
  EXPECT_THAT(rt::platform::get_platforms(opencl).front().get_devices(), IsEmpty());
  EXPECT_RT_ERROR(platform, "no platform has one", rt::device::first(opencl));
}

TEST_F(RuntimeFaults, PlatformsAreUsedFromOpenCl12On) {
  cl_platform_id native = rt::get_native<opencl>(rt::device::first(opencl).get_platform());
  GPUMOCK_SPY(query, clGetPlatformInfo);
  ON_CALL(query, Call(_, CL_PLATFORM_VERSION, _, _, _))
      .WillByDefault(answer_with(std::to_array("OpenCL 1.2 old")));
  EXPECT_EQ(rt::device::first(opencl).get_platform().version(), "OpenCL 1.2 old");

  ON_CALL(query, Call(_, CL_PLATFORM_VERSION, _, _, _))
      .WillByDefault(answer_with(std::to_array("OpenCL 1.1 older")));
  EXPECT_THAT(rt::platform::get_platforms(opencl), IsEmpty());
  EXPECT_RT_ERROR(feature_not_supported, "older than OpenCL 1.2",
                  rt::make_platform<opencl>(native));
}

TEST_F(RuntimeFaults, ADeviceMayLackReorderingAndPartitioning) {
  EXPECT_FALSE(rt::queue(rt::device::first(opencl), {.in_order = false}).is_in_order());

  GPUMOCK_SPY(query, clGetDeviceInfo);
  ON_CALL(query, Call(_, CL_DEVICE_QUEUE_PROPERTIES, _, _, _))
      .WillByDefault(answer_with(cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE}));
  ON_CALL(query, Call(_, CL_DEVICE_PARTITION_PROPERTIES, _, _, _))
      .WillByDefault(answer_with(cl_device_partition_property{0}));
  const rt::device device = rt::device::first(opencl);
  EXPECT_TRUE(rt::queue(device, {.in_order = false}).is_in_order());
  EXPECT_RT_ERROR(feature_not_supported, "cannot be partitioned", device.create_sub_devices(1));
}

TEST_F(RuntimeFaults, ADeviceMayLackCommandBuffers) {
  GPUMOCK_SPY(query, clGetDeviceInfo);
  ON_CALL(query, Call(_, CL_DEVICE_EXTENSIONS, _, _, _))
      .WillByDefault(answer_with(std::to_array("cl_khr_fp64")));
  GPUMOCK_SPY(platform_query, clGetPlatformInfo);
  ON_CALL(platform_query, Call(_, CL_PLATFORM_EXTENSIONS, _, _, _))
      .WillByDefault(answer_with(std::to_array("cl_khr_icd")));
  const rt::queue queue(rt::device::first(opencl));
  EXPECT_FALSE(queue.get_device().supports_graphs());
  EXPECT_RT_ERROR(feature_not_supported, "it lacks cl_khr_command_buffer",
                  rt::command_graph{queue});
}

}  // namespace runtime_tests::faults
