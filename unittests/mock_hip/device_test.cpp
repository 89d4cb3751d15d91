#include <thread>

#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

using HipDevice = FakeTest;

TEST_F(HipDevice, QueriesAgreeWithTheProperties) {
  hipDeviceProp_t properties{};
  ok(hipGetDeviceProperties(&properties, 0));
  int value = 0;
  ok(hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, 0));
  EXPECT_EQ(value, 64);
  EXPECT_EQ(properties.warpSize, 64);
  size_t bytes = 0;
  ok(hipDeviceTotalMem(&bytes, 0));
  EXPECT_EQ(bytes, properties.totalGlobalMem);
  char name[4];
  ok(hipDeviceGetName(name, sizeof name, 0));
  EXPECT_STREQ(name, "AMD");
  refused(hipErrorInvalidValue, hipDeviceGetAttribute(&value, hipDeviceAttributeLuid, 0));
  refused(hipErrorInvalidDevice, hipGetDeviceProperties(&properties, -1));
  refused(hipErrorInvalidValue, hipSetDeviceFlags(hipDeviceScheduleSpin | hipDeviceScheduleYield));
}

TEST_F(HipDevice, EachThreadHasItsOwnCurrentOne) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  int value = -1;
  ok(hipGetDeviceCount(&value));
  EXPECT_EQ(value, 2);
  ok(hipSetDevice(1));
  std::thread([&] { ok(hipGetDevice(&value)); }).join();
  EXPECT_EQ(value, 0);

  World world;
  ok(hipPointerGetAttribute(&value, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, world.memory));
  EXPECT_EQ(value, 1);
  EXPECT_EQ(hipGetStreamDeviceId(world.stream), 1);
  char address[16];
  ok(hipDeviceGetPCIBusId(address, sizeof address, 1));
  ok(hipDeviceGetByPCIBusId(&(value = 0), address));
  EXPECT_EQ(value, 1);
}

TEST_F(HipDevice, AContextIsAnotherNameForIt) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  hipCtx_t created = nullptr, primary = nullptr;
  int device = -1;
  ok(hipCtxCreate(&created, 0, 1));
  ok(hipDevicePrimaryCtxRetain(&primary, 1));
  EXPECT_EQ(created, primary);
  ok(hipCtxGetDevice(&device));
  EXPECT_EQ(device, 0);
  ok(hipCtxSetCurrent(created));
  ok(hipGetDevice(&device));
  EXPECT_EQ(device, 1);
  ok(hipCtxDestroy(created));
  refused(hipErrorInvalidContext, hipCtxPopCurrent(nullptr));
}

TEST_F(HipDevice, PeersCopyButKeepTheirKernels) {
  NEEDS_CODE_OBJECTS();
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  World first;
  first.function("scale");
  ok(hipSetDevice(1));
  World second;
  ok(hipDeviceEnablePeerAccess(0, 0));
  gives(hipErrorPeerAccessAlreadyEnabled, "", hipDeviceEnablePeerAccess(0, 0));
  refused(hipErrorInvalidDevice, hipDeviceEnablePeerAccess(1, 0));
  gives(hipErrorInvalidDevice, "wrong-context", first.scale(second.memory, 2, second.stream));

  ok(fill(second.memory, nullptr, 3));
  ok(hipMemcpyPeer(first.memory, 0, second.memory, 1, buffer_bytes));
  ok(hipSetDevice(0));
  EXPECT_EQ(read(first.memory), Floats{3});
}

TEST_F(HipDevice, AResetEndsStreamsAndMemoryAndExcusesTheRest) {
  GPUMOCK_NEEDS_OPTIONS("devices=1");
  hipStream_t stream = nullptr;
  hipEvent_t event = nullptr;
  void* memory = nullptr;
  ok(hipStreamCreate(&stream));
  ok(hipEventCreate(&event));
  ok(hipMalloc(&memory, buffer_bytes));
  ok(fill(memory, stream));
  ok(hipDeviceReset());
  gives(hipErrorContextIsDestroyed, "use-after-release", hipStreamQuery(stream));
  gives(hipErrorInvalidValue, "double-release", hipFree(memory));
  ok(hipEventRecord(event, nullptr));
}

}  // namespace gpumock::hip_tests
