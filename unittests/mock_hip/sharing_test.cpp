// Virtual memory, IPC, arrays, and the other ways to reach bytes than by an allocation.
#include <unistd.h>

#include <csignal>

#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

class HipSharing : public FakeTest, public World {};

TEST_F(HipSharing, AMappingHasItsPhysicalMemorysBytesOnceItMayBeAccessed) {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  size_t page = 0;
  ok(hipMemGetAllocationGranularity(&page, &properties, hipMemAllocationGranularityMinimum));
  hipMemGenericAllocationHandle_t physical{};
  ok(hipMemCreate(&physical, page, &properties, 0));
  void* first = nullptr;
  ok(hipMemAddressReserve(&first, 2 * page, 0, nullptr, 0));
  void* second = static_cast<char*>(first) + page;
  const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
  for (void* at : {first, second}) {
    ok(hipMemMap(at, page, 0, physical, 0));
    ok(hipMemSetAccess(at, page, &access, 1));
  }
  ok(hipMemRelease(physical));
  ok(fill(first, nullptr, 3));
  EXPECT_EQ(read(second), Floats{3});
  for (void* at : {first, second}) ok(hipMemUnmap(at, page));
  gives(hipErrorInvalidValue, "use-after-release", fill(first, nullptr));
  ok(hipMemAddressFree(first, 2 * page));
}

TEST_F(HipSharing, AnArrayKeepsItsRows) {
  const hipChannelFormatDesc format{32, 0, 0, 0, hipChannelFormatKindFloat};
  hipArray_t array = nullptr;
  ok(hipMallocArray(&array, &format, 3, 2, 0));
  const Floats rows{1, 2, 3, 4, 5, 6};
  ok(hipMemcpy2DToArray(array, 0, 0, rows.data(), 12, 12, 2, hipMemcpyHostToDevice));
  Floats column(2);
  ok(hipMemcpy2DFromArray(column.data(), 4, array, 4, 0, 4, 2, hipMemcpyDeviceToHost));
  EXPECT_EQ(column, (Floats{2, 5}));
  ok(hipFreeArray(array));
  gives(hipErrorInvalidHandle, "use-after-release",
        hipMemcpy2DFromArray(column.data(), 4, array, 4, 0, 4, 2, hipMemcpyDeviceToHost));
}

TEST_F(HipSharing, AWaitForAValueOrdersTwoStreams) {
  ok(hipMemset(other_memory, 0, sizeof(uint32_t)));
  ok(hipDeviceSynchronize());
  ok(hipStreamWaitValue32(non_blocking, other_memory, 7, hipStreamWaitValueEq, ~0U));
  ok(copy(pinned, memory, non_blocking));
  ok(fill(memory, stream, 9));
  ok(hipStreamWriteValue32(stream, other_memory, 7, 0));
  ok(hipStreamSynchronize(non_blocking));
  EXPECT_EQ(pinned[0], 9);
}

TEST_F(HipSharing, AValueThatNeverComesIsOneDeadlock) {
  ok(hipMemset(other_memory, 0, sizeof(uint32_t)));
  ok(hipStreamWaitValue32(stream, other_memory, 7, hipStreamWaitValueEq, ~0U));
  set_option("deadlock-ms", "50");
  EXPECT_FINDING("deadlock", EXPECT_EQ(hipStreamSynchronize(stream), hipErrorLaunchTimeOut));
  ok(hipStreamSynchronize(stream));
}

TEST_F(HipSharing, AnArrayIsNoPointer) {
  hipArray_t array = nullptr;
  const hipChannelFormatDesc format{32};
  ok(hipMallocArray(&array, &format, 4, 0, 0));
  EXPECT_FINDING("invalid-handle",
                 EXPECT_NE(hipMemcpy(array, memory, 16, hipMemcpyDefault), hipSuccess));
  ok(hipFreeArray(array));
}

TEST_F(HipSharing, RowsOfPageableMemoryAreTakenBeforeTheCopyReturns) {
  Floats rows{1, 2, 3, 4};
  ok(hipMemcpy2DAsync(memory, 8, rows.data(), 8, 8, 2, hipMemcpyHostToDevice, stream));
  rows.assign(4, 0);
  ok(hipStreamSynchronize(stream));
  EXPECT_EQ(read(memory, 4), (Floats{1, 2, 3, 4}));
}

TEST_F(HipSharing, ACopyNodeKeepsItsKindOnceInstantiated) {
  hipGraph_t graph = capture(stream, [&] {
    ok(hipMemcpyAsync(memory, other_memory, 4, hipMemcpyDeviceToDevice, stream));
  });
  hipGraphExec_t exec = instantiate(graph);
  const auto update = [&](const void* source, hipMemcpyKind kind) {
    return hipGraphExecMemcpyNodeSetParams1D(exec, nodes_of(graph)[0], memory, source, 4, kind);
  };
  refused(hipErrorInvalidValue, update(pinned, hipMemcpyHostToDevice));
  refused(hipErrorInvalidValue, update(memory, hipMemcpyDeviceToDevice));
  ok(update(other_memory + 1, hipMemcpyDeviceToDevice));
  ok(hipGraphExecDestroy(exec));
  ok(hipGraphDestroy(graph));
}

TEST_F(HipSharing, AnEventWhoseStreamNowCapturesCannotBeAskedAbout) {
  ok(hipEventRecord(event, stream));
  ok(hipEventSynchronize(event));
  ok(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  gives(hipErrorCapturedEvent, "capture-violation", hipEventQuery(event));
  hipGraph_t graph = nullptr;
  gives(hipErrorStreamCaptureInvalidated, "", hipStreamEndCapture(stream, &graph));
}

// Test frameworks install such a handler for each test.
TEST_F(HipSharing, ARangeThatIsNotThereIsRefusedUnderTheProgramsOwnHandler) {
  const auto previous = std::signal(SIGSEGV, [](int) { _exit(1); });
  // Beyond a sanitizer's heap lie protected pages, which the program's handler is asked about.
  static std::array<char, 64> small;
  gives(hipErrorInvalidValue, "out-of-bounds", hipHostRegister(small.data(), size_t{1} << 36, 0));
  std::signal(SIGSEGV, previous);
  for (int again = 0; again < 2; ++again)
    gives(hipErrorInvalidValue, "out-of-bounds", hipHostRegister(small.data(), size_t{1} << 36, 0));
}

}  // namespace gpumock::hip_tests
