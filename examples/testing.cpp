// The tests of docs/testing.md, whole.
#include <CL/cl.h>

#include <gpumock/gtest.hpp>

#include "demo/gpu.hpp"

using testing::DoDefault;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Return;

// The code under test.
cl_mem upload(const Gpu& gpu, std::span<const float> values) {
  cl_mem buffer = clCreateBuffer(gpu.context, 0, values.size_bytes(), nullptr, nullptr);
  if (!buffer) throw std::runtime_error("no buffer");
  if (clEnqueueWriteBuffer(gpu.queue, buffer, CL_TRUE, 0, values.size_bytes(), values.data(), 0,
                           nullptr, nullptr) != CL_SUCCESS) {
    clReleaseMemObject(buffer);
    throw std::runtime_error("no upload");
  }
  return buffer;
}

void upload_and_drop(const Gpu& gpu, std::span<const float> values) {
  clReleaseMemObject(upload(gpu, values));
}

// The fixture fails a test on any leak or unexpected finding.
class Uploader : public gpumock::Test {
 protected:
  Gpu gpu;
  std::vector<float> values{1, 2, 3};
};

TEST_F(Uploader, HandsOverOneReference) {
  cl_mem buffer = upload(gpu, values);
  EXPECT_REFCOUNT_DELTA(buffer, +1, clRetainMemObject(buffer));
  EXPECT_REFCOUNT_DELTA(buffer, -1, clReleaseMemObject(buffer));
  clReleaseMemObject(buffer);
}

TEST_F(Uploader, ReleasesTheBufferWhenTheCopyFails) {
  GPUMOCK_SPY(write, clEnqueueWriteBuffer);
  EXPECT_CALL(write, Call).WillOnce(Return(CL_OUT_OF_RESOURCES));
  EXPECT_THROW(upload(gpu, values), std::runtime_error);
  EXPECT_THAT(gpumock::live<cl_mem>(), IsEmpty());
}

TEST_F(Uploader, CopiesOnlyOnce) {
  upload_and_drop(gpu, values);
  EXPECT_EQ(gpumock::usage().bytes_copied, 3 * sizeof(float));
  EXPECT_EQ(gpumock::usage().peak_device_bytes, 3 * sizeof(float));
}

TEST_F(Uploader, CanTryAgain) {
  GPUMOCK_SPY(write, clEnqueueWriteBuffer);
  EXPECT_CALL(write, Call).WillOnce(Return(CL_OUT_OF_RESOURCES)).WillRepeatedly(DoDefault());
  EXPECT_THROW(upload_and_drop(gpu, values), std::runtime_error);
  EXPECT_NO_THROW(upload_and_drop(gpu, values));
}

TEST_F(Uploader, CleansUpOnEveryErrorPath) {
  EXPECT_TRUE(gpumock::sweep_faults([&] { upload_and_drop(gpu, values); }));
}

TEST_F(Uploader, WorksUnderAnySchedule) {
  EXPECT_TRUE(gpumock::under_many_schedules([&] { upload_and_drop(gpu, values); }));
}

TEST_F(Uploader, ReportsAFailedAllocation) {
  gpumock::fail("clCreateBuffer@1=CL_MEM_OBJECT_ALLOCATION_FAILURE");
  EXPECT_THROW(upload(gpu, values), std::runtime_error);
  EXPECT_EQ(gpumock::call_count("clEnqueueWriteBuffer"), 0U);
}

TEST_F(Uploader, ASecondReleaseIsNamed) {
  GPUMOCK_NEEDS_FAKE();
  cl_mem buffer = upload(gpu, values);
  clReleaseMemObject(buffer);
  EXPECT_FINDING("double-release", clReleaseMemObject(buffer));
}

TEST_F(Uploader, FeedsTheKernel) {
  gpumock::stand_in("scale", [](const gpumock::Launch& launch, std::span<float> v) {
    for (size_t i = 0; i < launch.work_items(); ++i) v[i] *= 2;
  });
  cl_mem buffer = upload(gpu, values);
  const size_t items = values.size();
  clSetKernelArg(gpu.scale, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(gpu.queue, gpu.scale, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
  clEnqueueReadBuffer(gpu.queue, buffer, CL_TRUE, 0, items * sizeof(float), values.data(), 0,
                      nullptr, nullptr);
  EXPECT_THAT(values, ElementsAre(2, 4, 6));
  clReleaseMemObject(buffer);
}

using Machine = gpumock::FakeTest;

cl_uint platform_count() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  return count;
}

TEST_F(Machine, HasTwoPlatforms) {
  GPUMOCK_NEEDS_OPTIONS("platforms=2", "devices=3");
  EXPECT_EQ(platform_count(), 2U);
}

TEST_F(Machine, HasARealDriverBesideTheFake) {
  GPUMOCK_NEEDS_REAL_ICD("libpocl.so.2");  // skips if that is not installed
  EXPECT_EQ(platform_count(), 2U);
}
