// The other spellings of allocating, copying and filling.
#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

class HipMemoryVariants : public FakeTest, protected World {
 protected:
  std::string text_at(const void* source, size_t size) {
    std::string text(size, '?');
    ok(hipMemcpyWithStream(text.data(), source, size, hipMemcpyDefault, stream));
    return text;
  }
};

TEST_F(HipMemoryVariants, EachHostAllocatorGivesPinnedMemory) {
  void *mapped = nullptr, *plain = nullptr, *driver_style = nullptr, *on_device = nullptr;
  ok(hipHostAlloc(&mapped, 16, hipHostMallocMapped));
  ok(hipMallocHost(&plain, 32));
  ok(hipMemAllocHost(&driver_style, 48));
  unsigned flags = 0;
  ok(hipHostGetFlags(&flags, mapped));
  EXPECT_EQ(flags, unsigned{hipHostMallocMapped});
  ok(hipHostGetFlags(&flags, plain));
  EXPECT_EQ(flags, 0U);
  gives(hipErrorInvalidValue, "", hipHostGetFlags(&flags, memory));
  size_t size = 0;
  ok(hipMemPtrGetInfo(driver_style, &size));
  EXPECT_EQ(size, 48U);

  refused(hipErrorInvalidValue, hipHostGetDevicePointer(&on_device, mapped, 1));
  gives(hipErrorInvalidValue, "", hipHostGetDevicePointer(&on_device, &size, 0));
  ok(hipHostGetDevicePointer(&on_device, mapped, 0));
  ok(hipMemsetD8(on_device, 'm', 16));
  ok(hipDeviceSynchronize());
  EXPECT_EQ(static_cast<char*>(mapped)[15], 'm');

  ok(hipHostFree(mapped));
  ok(hipHostFree(plain));
  ok(hipFreeHost(driver_style));
  gives(hipErrorInvalidValue, "double-release", hipHostFree(mapped));
}

TEST_F(HipMemoryVariants, AnAllocationKeepsItsFlags) {
  void* fine = nullptr;
  refused(hipErrorInvalidValue, hipExtMallocWithFlags(&fine, 16, 0x100));
  ok(hipExtMallocWithFlags(&fine, 16, hipDeviceMallocFinegrained));
  hipPointerAttribute_t attributes{};
  ok(hipPointerGetAttributes(&attributes, fine));
  EXPECT_EQ(attributes.allocationFlags, unsigned{hipDeviceMallocFinegrained});
  ok(hipFree(fine));
}

TEST_F(HipMemoryVariants, CopiesWithADirectionInTheirNameMoveBytes) {
  Floats values{1, 2, 3};
  ok(hipMemcpyHtoD(memory, values.data(), 12));
  *pinned = 4;
  ok(hipMemcpyHtoDAsync(memory + 1, pinned, 4, stream));
  ok(hipMemcpyDtoDAsync(other_memory, memory, 12, stream));
  ok(hipMemcpyDtoHAsync(pinned + 1, other_memory, 12, stream));
  ok(hipStreamSynchronize(stream));
  EXPECT_EQ(Floats(pinned, pinned + 4), (Floats{4, 1, 4, 3}));
  gives(hipErrorInvalidValue, "out-of-bounds",
        hipMemcpyHtoD(memory + buffer_floats - 1, values.data(), 12));
}

TEST_F(HipMemoryVariants, TypedFillsCountElements) {
  ok(hipMemsetD8(memory, '.', 20));
  ok(hipMemsetD32(memory, 0x64636261, 2));
  ok(hipMemsetD16(memory + 2, 0x6665, 2));
  ok(hipMemsetD16Async(memory + 3, 0x6867, 1, stream));
  ok(hipMemsetD8Async(memory + 4, 'i', 3, stream));
  EXPECT_EQ(text_at(memory, 20), "abcdabcdefefgh..iii.");
  gives(hipErrorInvalidValue, "out-of-bounds", hipMemsetD32(memory, 0, buffer_floats + 1));
}

TEST_F(HipMemoryVariants, PitchedMemoryHasAlignedRows) {
  int alignment = 0;
  ok(hipDeviceGetAttribute(&alignment, hipDeviceAttributeTexturePitchAlignment, 0));
  void* rows = nullptr;
  size_t pitch = 0, size = 0;
  refused(hipErrorInvalidValue, hipMemAllocPitch(&rows, &pitch, 4, 2, 3));
  ok(hipMemAllocPitch(&rows, &pitch, alignment + 1, 2, 4));
  EXPECT_EQ(pitch, 2U * alignment);
  ok(hipFree(rows));
  ok(hipMallocPitch(&rows, &pitch, 3, 4));
  EXPECT_EQ(pitch, 1U * alignment);
  ok(hipMemPtrGetInfo(rows, &size));
  EXPECT_EQ(size, 4 * pitch);

  const hipPitchedPtr slices{rows, pitch, 3, 2};
  ok(hipMemset2DAsync(rows, pitch, '.', 3, 4, stream));
  ok(hipMemset3DAsync(slices, 'x', {2, 1, 2}, stream));
  ok(hipMemcpy2DAsync(memory, 3, rows, pitch, 3, 4, hipMemcpyDeviceToDevice, stream));
  EXPECT_EQ(text_at(memory, 12), "xx....xx....");
  const hipMemcpy3DParms corner{.srcPos = {1, 0, 0},
                                .srcPtr = slices,
                                .dstPtr = {pinned, 2, 2, 2},
                                .extent = {2, 2, 2},
                                .kind = hipMemcpyDeviceToHost};
  ok(hipMemcpy3DAsync(&corner, stream));
  EXPECT_EQ(text_at(pinned, 8), "x...x...");
  ok(hipFree(rows));
}

TEST_F(HipMemoryVariants, APoolKeepsFreedMemoryUntilItIsTrimmed) {
  hipMemPool_t pool = nullptr;
  ok(hipDeviceGetDefaultMemPool(&pool, 0));
  const auto reserved = [&] {
    uint64_t bytes = 0;
    ok(hipMemPoolGetAttribute(pool, hipMemPoolAttrReservedMemCurrent, &bytes));
    return bytes;
  };
  uint64_t threshold = UINT64_MAX;
  ok(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  void* pooled = nullptr;
  ok(hipMallocFromPoolAsync(&pooled, buffer_bytes, pool, stream));
  ok(hipMemsetD8Async(pooled, 'p', 2, stream));
  EXPECT_EQ(text_at(pooled, 2), "pp");
  ok(hipFreeAsync(pooled, stream));
  ok(hipStreamSynchronize(stream));
  EXPECT_GE(reserved(), buffer_bytes);
  ok(hipMemPoolTrimTo(pool, 0));
  EXPECT_EQ(reserved(), 0U);
  threshold = 0;
  ok(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
}

}  // namespace gpumock::hip_tests
