// Faults of the device, rather than of one call.
#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

class HipFault : public FakeTest, protected World {
 protected:
  // A free waits, and so reports the failure too.
  void free_all_despite_failure() {
    for (float** pointer : {&memory, &other_memory, &pinned})
      hipFree(std::exchange(*pointer, nullptr));
    EXPECT_TRUE(live_objects("device memory").empty());
  }
};

TEST_F(HipFault, TheMemoryLimitCountsPoolsToo) {
  set_option("memory-limit", "1048576");
  size_t left = 0;
  void* pointer = nullptr;
  ok(hipMemGetInfo(&left, nullptr));
  EXPECT_LE(left, 1048576U);
  gives(hipErrorOutOfMemory, "", hipMalloc(&pointer, left + 1));
  gives(hipErrorOutOfMemory, "", hipMallocAsync(&pointer, left + 1, stream));
  ok(hipMalloc(&pointer, left));
  ok(hipFree(pointer));
}

TEST_F(HipFault, AFailedCommandSurfacesInEveryLaterWait) {
  set_option("fail-command", "fill@1");
  ok(fill(memory, stream));
  ok(hipEventRecord(event, stream));
  ok(hipStreamDestroy(std::exchange(stream, nullptr)));
  EXPECT_EQ(hipEventSynchronize(event), hipErrorLaunchFailure);
  EXPECT_EQ(hipStreamQuery(non_blocking), hipErrorLaunchFailure);
  free_all_despite_failure();
}

TEST_F(HipFault, ALostDeviceStaysLostButLetsTheProgramCleanUp) {
  set_option("lose-device", "hipStreamSynchronize");
  EXPECT_EQ(hipStreamSynchronize(stream), hipErrorLaunchFailure);
  EXPECT_EQ(fill(memory, stream), hipErrorLaunchFailure);
  EXPECT_EQ(hipGetLastError(), hipErrorLaunchFailure);
  free_all_despite_failure();
}

// Returns at the first failure, as most programs do.
void upload(bool frees_on_failure) {
  const float value = 1;
  void* memory = nullptr;
  if (hipMalloc(&memory, sizeof value) != hipSuccess) return;
  if (hipMemcpy(memory, &value, sizeof value, hipMemcpyHostToDevice) != hipSuccess &&
      !frees_on_failure)
    return;
  hipFree(memory);
}

TEST_F(HipFault, ASweepFindsTheLeakOnAnErrorPath) {
  EXPECT_TRUE(sweep_faults([] { upload(true); }));
  const testing::AssertionResult swept = sweep_faults([] { upload(false); });
  EXPECT_FALSE(swept);
  EXPECT_THAT(swept.message(), testing::HasSubstr("hipMemcpy"));
}

}  // namespace gpumock::hip_tests
