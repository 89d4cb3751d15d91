// Counts around an object's last release, on the fake and on real drivers.
#include <CL/cl_ext.h>
#include <gtest/gtest-spi.h>

#include <gpumock/gtest.hpp>

namespace gpumock::tests::refcount_test {

class LastRefcount : public Test {
 protected:
  LastRefcount() {
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  }
  ~LastRefcount() override { clReleaseContext(context); }

  cl_mem make_buffer() const { return clCreateBuffer(context, 0, 64, nullptr, nullptr); }

  template <typename Handle>
  static void expect_last_release(Handle handle, cl_int (*release)(Handle)) {
    SCOPED_TRACE(kind_name<Handle>);
    EXPECT_REFCOUNT_DELTA(handle, -1, release(handle));
    if (on_fake()) {
      EXPECT_THAT(handle, HasRefcount(0));
    }
  }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
};

TEST_F(LastRefcount, MayBeDroppedInsideTheAssertion) {
  expect_last_release(make_buffer(), clReleaseMemObject);
  expect_last_release(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr),
                      clReleaseContext);
  expect_last_release(clCreateCommandQueue(context, device, 0, nullptr), clReleaseCommandQueue);
  expect_last_release(clCreateSampler(context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, nullptr),
                      clReleaseSampler);
  cl_event event = clCreateUserEvent(context, nullptr);
  clSetUserEventStatus(event, CL_COMPLETE);
  expect_last_release(event, clReleaseEvent);

  const char* source = "kernel void nothing(void) {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  ASSERT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_SUCCESS);
  expect_last_release(clCreateKernel(program, "nothing", nullptr), clReleaseKernel);
  expect_last_release(program, clReleaseProgram);
}

TEST_F(LastRefcount, OfASubDeviceMayBeDroppedButARootDeviceHasNone) {
  EXPECT_REFCOUNT_DELTA(device, 0, clReleaseDevice(device));
  const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  cl_device_id part = nullptr;
  if (on_fake()) allow_findings("invalid-call");
  if (clCreateSubDevices(device, one_unit, 1, &part, nullptr) != CL_SUCCESS)
    GTEST_SKIP() << "the device cannot be partitioned";
  expect_last_release(part, clReleaseDevice);
}

TEST_F(LastRefcount, OfACommandBufferMayBeDropped) {
  const auto find = [&](const char* name) {
    return clGetExtensionFunctionAddressForPlatform(platform, name);
  };
  const auto create =
      reinterpret_cast<clCreateCommandBufferKHR_fn>(find("clCreateCommandBufferKHR"));
  if (!create) GTEST_SKIP() << "the driver has no command buffers";
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  expect_last_release(
      create(1, &queue, nullptr, nullptr),
      reinterpret_cast<clReleaseCommandBufferKHR_fn>(find("clReleaseCommandBufferKHR")));
  clReleaseCommandQueue(queue);
}

TEST_F(LastRefcount, LeavesACountOfZero) {
  cl_mem buffer = make_buffer();
  clReleaseMemObject(buffer);
  EXPECT_THAT(buffer, HasRefcount(0));
}

TEST_F(LastRefcount, FailsAWrongDelta) {
  cl_mem buffer = make_buffer();
  EXPECT_NONFATAL_FAILURE(EXPECT_REFCOUNT_DELTA(buffer, -1, refcount(buffer)),
                          "the count went from 1 to 1, not to 0");
  EXPECT_NONFATAL_FAILURE(EXPECT_REFCOUNT_DELTA(buffer, 0, clReleaseMemObject(buffer)),
                          "the count went from 1 to 0, not to 1");
}

TEST_F(LastRefcount, FailsOneReleaseTooMany) {
  cl_mem buffer = make_buffer();
  const auto release_twice = [&] {
    EXPECT_REFCOUNT_DELTA(buffer, -1, clReleaseMemObject(buffer), clReleaseMemObject(buffer));
  };
  if (is_checked("opencl")) {
    EXPECT_FINDING("double-release", release_twice());
  } else {
    EXPECT_NONFATAL_FAILURE(release_twice(), "the count went from 1 to -1, not to 0");
  }
}

}  // namespace gpumock::tests::refcount_test
