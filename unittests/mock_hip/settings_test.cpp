// What a program asks of a device, and sets on it, as it starts.
#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

class HipSettings : public FakeTest {};

TEST_F(HipSettings, TheSmallQueriesAgreeWithTheLargeOnes) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  int driver = 0, runtime = 1, major = 0, minor = -1;
  ok(hipDriverGetVersion(&driver));
  ok(hipRuntimeGetVersion(&runtime));
  EXPECT_EQ(driver, runtime);
  hipDevice_t device = 0;
  refused(hipErrorInvalidDevice, hipDeviceGet(&device, 99));
  ok(hipDeviceGet(&device, 1));
  EXPECT_EQ(device, 1);
  hipDeviceProp_t properties{};
  ok(hipGetDeviceProperties(&properties, 1));
  ok(hipDeviceComputeCapability(&major, &minor, device));
  EXPECT_TRUE(major == properties.major && minor == properties.minor);
  hipUUID first{}, second{};
  ok(hipDeviceGetUuid(&first, 0));
  ok(hipDeviceGetUuid(&second, 1));
  EXPECT_NE(std::string(first.bytes, 16), std::string(second.bytes, 16));
  int least = 0, greatest = 0;
  ok(hipDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT_TRUE(least == 1 && greatest == -1);
}

TEST_F(HipSettings, FlagsAndTheStackSizeAreKept) {
  unsigned old_flags = 0, flags = 0;
  ok(hipGetDeviceFlags(&old_flags));
  ok(hipSetDeviceFlags(hipDeviceScheduleYield));
  ok(hipGetDeviceFlags(&flags));
  EXPECT_EQ(flags, unsigned{hipDeviceScheduleYield});
  ok(hipSetDeviceFlags(old_flags));

  const auto stack = static_cast<hipLimit_t>(hip::v6::stack_size_limit);
  size_t old_size = 0, size = 0;
  ok(hipDeviceGetLimit(&old_size, stack));
  ok(call_newer("hipDeviceSetLimit", stack, 2 * old_size + 16));
  ok(hipDeviceGetLimit(&size, stack));
  EXPECT_EQ(size, 2 * old_size + 16);
  ok(call_newer("hipDeviceSetLimit", stack, old_size));
  gives(hipErrorUnsupportedLimit, "", hipDeviceGetLimit(&size, hipLimitPrintfFifoSize));
}

TEST_F(HipSettings, CacheAndBankChoicesAreAcceptedAndIgnored) {
  hipFuncCache_t cache = hipFuncCachePreferL1;
  ok(hipDeviceSetCacheConfig(cache));
  ok(hipDeviceGetCacheConfig(&cache));
  EXPECT_EQ(cache, hipFuncCachePreferNone);
  hipSharedMemConfig banks = hipSharedMemBankSizeEightByte;
  ok(hipDeviceSetSharedMemConfig(banks));
  ok(hipDeviceGetSharedMemConfig(&banks));
  EXPECT_EQ(banks, hipSharedMemBankSizeFourByte);
}

TEST_F(HipSettings, PeerAccessIsEnabledForACopyAndDisabledOnce) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  int can_access = -1;
  ok(hipDeviceCanAccessPeer(&can_access, 0, 0));
  EXPECT_EQ(can_access, 0);
  ok(hipDeviceCanAccessPeer(&can_access, 0, 1));
  EXPECT_EQ(can_access, 1);
  ok(hipDeviceEnablePeerAccess(1, 0));
  ok(hipSetDevice(1));
  const World remote;
  ok(hipSetDevice(0));
  const World local;
  ok(fill(local.memory, local.stream, 6));
  ok(hipMemcpyPeerAsync(remote.memory, 1, local.memory, 0, buffer_bytes, local.stream));
  ok(hipStreamSynchronize(local.stream));
  EXPECT_EQ(read(remote.memory, buffer_floats), Floats(buffer_floats, 6));
  ok(hipDeviceDisablePeerAccess(1));
  refused(hipErrorPeerAccessNotEnabled, hipDeviceDisablePeerAccess(1));
}

TEST_F(HipSettings, PushingAContextChoosesItsDevice) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  hipCtx_t context = nullptr, current = nullptr;
  ok(hipDevicePrimaryCtxRetain(&context, 1));
  ok(hipCtxPushCurrent(context));
  ok(hipCtxGetCurrent(&current));
  EXPECT_EQ(current, context);
  hipStream_t stream = nullptr;
  ok(hipStreamCreate(&stream));
  ok(hipCtxPopCurrent(&current));
  ok(hipSetDevice(0));
  hipDevice_t device = 0;
  ok(call_newer("hipStreamGetDevice", stream, &device));
  EXPECT_EQ(device, 1);
  ok(hipStreamDestroy(stream));
  ok(hipDevicePrimaryCtxRelease(1));
  refused(hipErrorInvalidDevice, hipDevicePrimaryCtxRelease(99));
}

TEST_F(HipSettings, TheDriverStyleErrorTextsRefuseAnUnknownCode) {
  const char* text = nullptr;
  ok(call_newer("hipDrvGetErrorName", hipErrorOutOfMemory, &text));
  EXPECT_STREQ(text, "hipErrorOutOfMemory");
  ok(call_newer("hipDrvGetErrorString", hipErrorOutOfMemory, &text));
  EXPECT_STREQ(text, "out of memory");
  gives(hipErrorInvalidValue, "",
        call_newer("hipDrvGetErrorName", static_cast<hipError_t>(998), &text));
}

TEST_F(HipSettings, TheExtendedLastErrorIsTakenOnce) {
  const auto take = reinterpret_cast<hipError_t (*)()>(symbol_of(6, "hipExtGetLastError"));
  refused(hipErrorInvalidDevice, HIP_6(hipSetDevice)(99));
  EXPECT_EQ(take(), hipErrorInvalidDevice);
  EXPECT_EQ(take(), hipSuccess);
}

TEST_F(HipSettings, AChannelDescriptionIsReturnedByValue) {
  const hipChannelFormatDesc made = hipCreateChannelDesc(8, 16, 32, 0, hipChannelFormatKindFloat);
  EXPECT_EQ((std::vector<int>{made.x, made.y, made.z, made.w}), (std::vector<int>{8, 16, 32, 0}));
  EXPECT_EQ(made.f, hipChannelFormatKindFloat);
}

}  // namespace gpumock::hip_tests
