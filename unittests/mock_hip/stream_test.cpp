#include <thread>

#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

class HipStream : public FakeTest, protected World {};

TEST_F(HipStream, HasFlagsAndAClampedPriority) {
  hipStream_t urgent = nullptr;
  unsigned flags = 0;
  int priority = 0;
  ok(hipStreamCreateWithPriority(&urgent, hipStreamNonBlocking, -7));
  ok(hipStreamGetFlags(urgent, &flags));
  ok(hipStreamGetPriority(urgent, &priority));
  EXPECT_EQ(flags, unsigned{hipStreamNonBlocking});
  EXPECT_EQ(priority, -1);
  ok(hipStreamDestroy(urgent));
  gives(hipErrorContextIsDestroyed, "double-release", hipStreamDestroy(urgent));
  refused(hipErrorInvalidHandle, hipStreamDestroy(hipStreamPerThread));
  refused(hipErrorInvalidValue, hipStreamGetFlags(nullptr, &flags));
}

TEST_F(HipStream, TheNullStreamWaitsForBlockingStreamsAlone) {
  ok(fill(memory, stream, 2));
  ok(fill(other_memory, non_blocking));
  EXPECT_EQ(read(memory), Floats{2});
  EXPECT_EQ(pending_commands(), 1U);
}

TEST_F(HipStream, APerThreadSymbolTakesNullForTheThreadsOwnStream) {
  hipGraph_t graph = capture(hipStreamPerThread, [&] {
    ok(call_newer("hipMemsetAsync_spt", memory, 0, size_t{4}, hipStream_t{}));
  });
  EXPECT_EQ(graph_of(graph).nodes, Strings{"memset"});
  ok(hipGraphDestroy(graph));
}

TEST_F(HipStream, EventsOrderAndTimeWork) {
  hipEvent_t end = nullptr;
  float milliseconds = 0;
  ok(hipEventCreate(&end));
  ok(hipEventQuery(end));
  refused(hipErrorInvalidHandle, hipEventElapsedTime(&milliseconds, event, end));
  ok(fill(memory, stream, 3));
  ok(hipEventRecord(event, stream));
  ok(hipStreamWaitEvent(non_blocking, event, 0));
  ok(copy(pinned, memory, non_blocking));
  ok(hipEventRecord(end, non_blocking));
  gives(hipErrorNotReady, "", hipEventQuery(end));
  ok(hipEventSynchronize(end));
  EXPECT_EQ(*pinned, 3);
  ok(hipEventElapsedTime(&milliseconds, event, end));
  EXPECT_GT(milliseconds, 0);
  ok(hipEventDestroy(end));
  refused(hipErrorInvalidValue, hipEventCreateWithFlags(&end, hipEventInterprocess));
}

TEST_F(HipStream, HostFunctionsAndCallbacksRunInOrder) {
  ok(fill(pinned, stream, 3));
  ok(launch_host_function(
      stream, [](void* value) { *static_cast<float*>(value) += 1; }, pinned));
  const auto twice = [](hipStream_t, hipError_t status, void* value) {
    *static_cast<float*>(value) *= status == hipSuccess ? 2 : 0;
  };
  ok(hipStreamAddCallback(stream, twice, pinned, 0));
  while (hipStreamQuery(stream) == hipErrorNotReady) continue;
  EXPECT_EQ(*pinned, 8);
}

TEST_F(HipStream, AStaleHandleDoesNotDestroyADefaultStream) {
  set_option("handles", "reuse");
  std::thread([&] {
    hipStream_t stale = nullptr;
    ok(hipStreamCreate(&stale));
    ok(hipStreamDestroy(stale));
    ok(hipStreamSynchronize(hipStreamPerThread));
    ASSERT_THAT(stale, IsLive());
    refused(hipErrorInvalidHandle, hipStreamDestroy(stale));
  }).join();
}

}  // namespace gpumock::hip_tests
