#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

class HipMemory : public FakeTest, protected World {
 protected:
  static size_t free_bytes() {
    size_t bytes = 0;
    ok(hipMemGetInfo(&bytes, nullptr));
    return bytes;
  }
  static uint64_t gauge(hipMemPool_t pool, hipMemPoolAttr attribute) {
    uint64_t bytes = 0;
    ok(hipMemPoolGetAttribute(pool, attribute, &bytes));
    return bytes;
  }
};

TEST_F(HipMemory, AllocationsAreCountedAndMayBeEmpty) {
  const size_t before = free_bytes();
  void* pointer = this;
  ok(hipMalloc(&pointer, 0));
  EXPECT_EQ(pointer, nullptr);
  gives(hipErrorOutOfMemory, "", hipMalloc(&pointer, before + 1));
  ok(hipMalloc(&pointer, before));
  EXPECT_EQ(free_bytes(), 0U);
  ok(hipFree(pointer));
  EXPECT_EQ(free_bytes(), before);
  refused(hipErrorInvalidValue, hipMallocManaged(&pointer, 0));
}

TEST_F(HipMemory, BadPointersGetTheirRules) {
  float pageable[2 * buffer_floats]{};
  gives(hipErrorInvalidValue, "invalid-handle", hipFree(pageable));
  gives(hipErrorInvalidValue, "invalid-handle", hipFree(memory + 1));
  gives(hipErrorInvalidValue, "invalid-handle", fill(pageable, stream));
  gives(hipErrorInvalidValue, "out-of-bounds", copy(memory + 1, pageable, stream));
  refused(hipErrorInvalidValue, hipMemcpy(pageable, pageable + 1, 4, hipMemcpyHostToDevice));
  refused(hipErrorInvalidMemcpyDirection,
          hipMemcpy(memory, pinned, 4, static_cast<hipMemcpyKind>(7)));
  refused(hipErrorInvalidPitchValue, hipMemcpy2D(memory, 4, pinned, 8, 8, 2, hipMemcpyDefault));
  float* freed = std::exchange(memory, nullptr);
  ok(hipFree(freed));
  gives(hipErrorInvalidValue, "use-after-release", copy(pinned, freed, stream));
  gives(hipErrorInvalidValue, "double-release", hipFree(freed));
}

TEST_F(HipMemory, TheHostWaitsWhereHipDoes) {
  float pageable[buffer_floats]{};
  const auto waited = [](hipError_t code) {
    ok(code);
    const bool is_idle = pending_commands() == 0;
    ok(hipDeviceSynchronize());
    return is_idle;
  };
  EXPECT_TRUE(waited(copy(memory, pageable, stream)));
  EXPECT_TRUE(waited(copy(pageable, memory, stream)));
  EXPECT_FALSE(waited(copy(memory, pinned, stream)));
  EXPECT_FALSE(waited(copy(pinned, memory, stream)));
  EXPECT_TRUE(waited(hipMemcpy(memory, pinned, 4, hipMemcpyHostToDevice)));
  EXPECT_TRUE(waited(hipMemcpyWithStream(pinned, memory, 4, hipMemcpyDefault, stream)));
  EXPECT_FALSE(waited(hipMemcpyDtoD(memory, other_memory, 4)));
  EXPECT_FALSE(waited(hipMemset(memory, 0, 4)));
  EXPECT_TRUE(waited(hipMemset(memory + 1, 0, 4)));
  EXPECT_TRUE(waited(hipMemset(pinned, 0, 4)));
  ok(fill(memory, non_blocking));
  EXPECT_TRUE(waited(hipFree(std::exchange(other_memory, nullptr))));
}

TEST_F(HipMemory, PitchedCopiesAndMemsetsKeepToTheirBox) {
  hipPitchedPtr box{};
  ok(hipMalloc3D(&box, {3, 2, 2}));
  EXPECT_EQ(box.pitch, 256U);
  std::string text = "abcdefghijkl";
  hipMemcpy3DParms parameters{.srcPtr = {text.data(), 3, 3, 2},
                              .dstPtr = box,
                              .extent = {3, 2, 2},
                              .kind = hipMemcpyDefault};
  ok(hipMemcpy3D(&parameters));
  ok(hipMemset3D(box, '.', {1, 1, 2}));
  ok(hipMemset2D(static_cast<char*>(box.ptr) + 2, box.pitch, '-', 1, 2));
  ok(hipMemcpy2D(text.data(), 3, box.ptr, box.pitch, 3, 4, hipMemcpyDeviceToHost));
  EXPECT_EQ(text, ".b-de-.hijkl");
  parameters.dstPos.z = 1;
  gives(hipErrorInvalidValue, "out-of-bounds", hipMemcpy3D(&parameters));
  ok(hipFree(box.ptr));
}

TEST_F(HipMemory, ManagedAndRegisteredMemoryAreTheHostsToo) {
  float* managed = nullptr;
  Floats own(buffer_floats);
  ok(hipMallocManaged(&managed, buffer_bytes));
  ok(hipHostRegister(own.data(), buffer_bytes, hipHostRegisterMapped));
  managed[1] = 5;
  ok(hipMemAdvise(managed, buffer_bytes, hipMemAdviseSetReadMostly, 0));
  ok(hipMemPrefetchAsync(managed, buffer_bytes, 0, stream));
  ok(copy(own.data(), managed, stream));
  EXPECT_EQ(own[1], 0);

  hipPointerAttribute_t attributes{};
  ok(hipPointerGetAttributes(&attributes, managed + 1));
  EXPECT_TRUE(attributes.isManaged);
  EXPECT_EQ(attributes.hostPointer, managed + 1);
  void* base = nullptr;
  size_t size = 0;
  ok(hipMemGetAddressRange(&base, &size, &own[3]));
  EXPECT_EQ(base, own.data());
  EXPECT_EQ(size, buffer_bytes);

  ok(hipHostUnregister(own.data()));
  EXPECT_EQ(own[1], 5);
  refused(hipErrorHostMemoryNotRegistered, hipHostUnregister(own.data()));
  gives(hipErrorNotFound, "", hipMemGetAddressRange(&base, &size, own.data()));
  ok(hipFree(managed));
}

TEST_F(HipMemory, APoolKeepsFreedMemoryUntilASynchronisation) {
  const hipMemPoolProps properties{.allocType = hipMemAllocationTypePinned,
                                   .location = {hipMemLocationTypeDevice, 0}};
  hipMemPool_t pool = nullptr;
  ok(hipMemPoolCreate(&pool, &properties));
  ok(hipDeviceSetMemPool(0, pool));
  void* pointer = nullptr;
  ok(hipMallocAsync(&pointer, buffer_bytes, stream));
  ok(fill(pointer, stream, 4));
  ok(copy(pinned, pointer, stream));
  EXPECT_EQ(gauge(pool, hipMemPoolAttrUsedMemCurrent), buffer_bytes);
  ok(hipFreeAsync(pointer, stream));
  EXPECT_EQ(gauge(pool, hipMemPoolAttrUsedMemCurrent), 0U);
  EXPECT_EQ(gauge(pool, hipMemPoolAttrReservedMemCurrent), buffer_bytes);
  ok(hipStreamSynchronize(stream));
  EXPECT_EQ(gauge(pool, hipMemPoolAttrReservedMemCurrent), 0U);
  EXPECT_EQ(*pinned, 4);
  gives(hipErrorInvalidValue, "use-after-release", fill(pointer, stream));

  ok(hipMemPoolDestroy(pool));
  ok(hipDeviceGetMemPool(&pool, 0));
  refused(hipErrorInvalidValue, hipMemPoolDestroy(pool));
}

}  // namespace gpumock::hip_tests
