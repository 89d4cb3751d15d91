// How OpenCL tells of a full, failing or lost device.
#include <memory>
#include <optional>

#include <gpumock/sweep.hpp>

#include "unittests/mock_opencl/findings/scenario.hpp"

namespace gpumock::tests::device_faults_test {

class ClDeviceFault : public FakeTest {
 protected:
  void SetUp() override { s.emplace(); }

  static constexpr std::size_t size = ClScenario::size;
  std::optional<ClScenario> s;
  cl_int error = CL_SUCCESS;
};

TEST_F(ClDeviceFault, TheMemoryLimitCountsOnlyTheDevicesOwnBytes) {
  set_option("memory-limit", std::to_string(2 * size));
  cl_mem last = clCreateBuffer(s->context, 0, size, nullptr, nullptr);
  EXPECT_EQ(clCreateBuffer(s->context, 0, 1, nullptr, &error), nullptr);
  EXPECT_EQ(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  EXPECT_EQ(clCreateImage2D(s->context, 0, &format, 1, 1, 0, nullptr, &error), nullptr);
  EXPECT_EQ(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_EQ(clSVMAlloc(s->context, 0, 1, 0), nullptr);
  EXPECT_EQ(s->make_device_usm(), nullptr);

  const auto free = EXTENSION_OF(s->platform, clMemFreeINTEL);
  EXPECT_NE(s->make_sub_buffer(s->buffer, {0, 1}), nullptr);
  free(s->context,
       EXTENSION_OF(s->platform, clHostMemAllocINTEL)(s->context, nullptr, size, 0, &error));
  EXPECT_EQ(error, CL_SUCCESS);

  // Room does not depend on whether the buffer's commands happen to have run.
  s->fill(s->first, last);
  clReleaseMemObject(last);
  for (int turn = 0; turn < 2; ++turn) {
    void* usm = s->make_device_usm();
    EXPECT_NE(usm, nullptr);
    free(s->context, usm);
  }
}

TEST_F(ClDeviceFault, AFailedCommandShowsInItsEventItsDependentsAndTheFinish) {
  set_option("fail-command", "fill@1");
  cl_event failed = s->fill(s->first, s->buffer);
  cl_event dependent = s->read(s->first, s->buffer, s->host.data(), failed);
  EXPECT_EQ(clWaitForEvents(1, &dependent), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(status_of(failed), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(status_of(dependent), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(clFinish(s->first), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(s->first), CL_SUCCESS);
}

TEST_F(ClDeviceFault, ABlockingCommandReturnsItsOwnFailure) {
  set_option("fail-command", "copy");
  EXPECT_EQ(clEnqueueMapBuffer(s->first, s->buffer, CL_TRUE, CL_MAP_READ, 0, 1, UNLINKED, &error),
            nullptr);
  EXPECT_EQ(error, CL_OUT_OF_RESOURCES);
}

TEST_F(ClDeviceFault, ALostDeviceStillAnswersQueriesAndReleases) {
  set_option("lose-device", "clFinish");
  cl_event pending = s->fill(s->first, s->buffer);
  EXPECT_EQ(clFinish(s->first), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clCreateBuffer(s->context, 0, 1, nullptr, &error), nullptr);
  EXPECT_EQ(error, CL_OUT_OF_RESOURCES);
  EXPECT_TRUE(eventually([&] { return status_of(pending) == CL_OUT_OF_RESOURCES; }));
  s.reset();
  EXPECT_THAT(live_objects(), IsEmpty());
}

TEST_F(ClDeviceFault, ASweepFindsOnlyThePathThatSkipsItsUnmap) {
  const auto stage = [this](bool always_unmaps) {
    const std::unique_ptr<void, std::function<void(void*)>> usm{
        s->make_device_usm(), [this](void* pointer) {
          EXTENSION_OF(s->platform, clMemBlockingFreeINTEL)(s->context, pointer);
        }};
    void* mapped = usm ? s->map(s->first, s->buffer, CL_MAP_READ) : nullptr;
    if (!mapped) return;
    const cl_int copied = EXTENSION_OF(s->platform, clEnqueueMemcpyINTEL)(
        s->first, CL_FALSE, usm.get(), mapped, size, UNLINKED);
    if (copied != CL_SUCCESS && !always_unmaps) return;
    clEnqueueUnmapMemObject(s->first, s->buffer, mapped, UNLINKED);
  };
  EXPECT_TRUE(sweep_faults([&] { stage(true); }));
  const testing::AssertionResult careless = sweep_faults([&] { stage(false); });
  EXPECT_FALSE(careless);
  EXPECT_THAT(careless.message(), HasSubstr("clEnqueueMemcpyINTEL"));
  EXPECT_THAT(careless.message(), HasSubstr("never unmapped"));
}

}  // namespace gpumock::tests::device_faults_test
