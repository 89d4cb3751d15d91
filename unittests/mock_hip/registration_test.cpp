// The calls that name a kernel or a variable by its address on the host.
#include "unittests/mock_hip/support.hpp"
#include "unittests/support/severities.hpp"
#include "unittests/support/watched_image.hpp"

namespace gpumock::hip_tests {

// Registers inputs/kernels.hip as the code that the compiler generates would.
class HipRegistered : public FakeTest, protected World {
 protected:
  void SetUp() override {
    NEEDS_CODE_OBJECTS();
    function("scale");
    register_binary(bundle.data());
    register_kernel(&scale_stub, "scale");
    register_kernel(&tile_stub, "tile");
    call("__hipRegisterVar", binary, counter, "counter", "counter", 0, sizeof(int), 0, 0);
    ok(fill(memory, stream));
  }
  void TearDown() override {
    if (!binary) return;
    ok(hipDeviceSynchronize());
    call("__hipUnregisterFatBinary", binary);
  }

  template <typename... Arguments>
  static void call(const char* name, Arguments... values) {
    reinterpret_cast<void (*)(Arguments...)>(symbol_of(5, name))(values...);
  }
  void register_binary(const void* image) {
    const struct {
      uint32_t magic, version;
      const void* bundle;
    } wrapper{0x48495046, 1, image};
    binary =
        reinterpret_cast<void** (*)(const void*)>(symbol_of(5, "__hipRegisterFatBinary"))(&wrapper);
  }
  void register_kernel(const void* stub, const char* name) const {
    void* const none = nullptr;
    call("__hipRegisterFunction", binary, stub, name, name, 0U, none, none, none, none, none);
  }

  const std::string bundle = bytes_of_file(HIP_BUNDLE);
  void** binary = nullptr;
  char scale_stub = 0;
  char tile_stub = 0;
  int counter_shadow = 0;
  const void* const counter = &counter_shadow;
  float factor = 2;
  void* arguments[2] = {&memory, &factor};
};

TEST_F(HipRegistered, AVariableIsCopiedInStreamOrder) {
  void* address = nullptr;
  size_t size = 0;
  ok(hipGetSymbolAddress(&address, counter));
  ok(hipGetSymbolSize(&size, counter));
  EXPECT_EQ(size, sizeof(int));
  ok(hipMemcpyToSymbolAsync(counter, memory, 4, 0, hipMemcpyDeviceToDevice, stream));
  ok(hipMemcpyFromSymbolAsync(pinned, counter, 4, 0, hipMemcpyDeviceToHost, stream));
  ok(hipStreamSynchronize(stream));
  EXPECT_EQ(*pinned, 1);
  EXPECT_EQ(read(address), Floats{1});
  refused(hipErrorInvalidSymbol, hipGetSymbolSize(&size, &size));
}

TEST_F(HipRegistered, TheFirstUseKeepsNoThreadWaiting) {
  call("__hipUnregisterFatBinary", binary);
  const WatchedImage image(bundle, [&] { ok(hipEventQuery(event)); });
  register_binary(image.data());
  register_kernel(&scale_stub, "scale");
  ok(hipLaunchKernel(&scale_stub, 1, 1, arguments, 0, stream));
}

TEST_F(HipRegistered, NodesCopyToAndFromAVariable) {
  constexpr hipMemcpyKind kind = hipMemcpyDeviceToDevice;
  const Floats values{1, 2, 3};
  ok(hipMemcpy(memory, values.data(), 12, hipMemcpyHostToDevice));
  ok(fill(other_memory, stream, 0));
  hipGraph_t graph = nullptr;
  hipGraphNode_t to = nullptr, from = nullptr;
  ok(hipGraphCreate(&graph, 0));
  ok(hipGraphAddMemcpyNodeToSymbol(&to, graph, nullptr, 0, counter, memory, 4, 0, kind));
  ok(hipGraphAddMemcpyNodeFromSymbol(&from, graph, &to, 1, other_memory, counter, 4, 0, kind));
  hipGraphExec_t exec = instantiate(graph);
  ok(hipGraphLaunch(exec, stream));
  ok(hipGraphExecMemcpyNodeSetParamsToSymbol(exec, to, counter, memory + 1, 4, 0, kind));
  ok(hipGraphExecMemcpyNodeSetParamsFromSymbol(exec, from, other_memory + 1, counter, 4, 0, kind));
  ok(hipGraphLaunch(exec, stream));
  ok(hipGraphExecDestroy(exec));
  ok(hipGraphMemcpyNodeSetParamsToSymbol(to, counter, memory + 2, 4, 0, kind));
  ok(hipGraphMemcpyNodeSetParamsFromSymbol(from, other_memory + 2, counter, 4, 0, kind));
  run_once(graph, stream);
  EXPECT_EQ(read(other_memory, 3), values);
}

TEST_F(HipRegistered, EachKindOfLaunchRunsItsThreads) {
  hipFunction_t kernel = function("scale");
  hipEvent_t no_event = nullptr;
  ok(hipLaunchCooperativeKernel(static_cast<const void*>(&scale_stub), 1, 1, arguments, 0, stream));
  ok(call_newer("hipModuleLaunchCooperativeKernel", kernel, 1U, 1U, 1U, 2U, 1U, 1U, 0U, stream,
                arguments));
  // Three threads, in blocks of two.
  ok(call_newer("hipExtModuleLaunchKernel", kernel, 3U, 1U, 1U, 2U, 1U, 1U, size_t{0}, stream,
                arguments, static_cast<void**>(nullptr), no_event, no_event, 0U));
  ok(hipExtLaunchKernel(&scale_stub, 2, 2, arguments, 0, stream, nullptr, event, 0));
  ok(hipStreamWaitEvent(non_blocking, event, 0));
  ok(copy(pinned, memory, non_blocking));
  ok(hipStreamSynchronize(non_blocking));
  EXPECT_EQ(Floats(pinned, pinned + 5), (Floats{16, 8, 4, 2, 1}));
  refused(hipErrorCooperativeLaunchTooLarge,
          hipLaunchCooperativeKernel(static_cast<const void*>(&scale_stub), 1 << 20, 1, arguments,
                                     0, stream));
}

TEST_F(HipRegistered, AKernelsLimitsComeFromItsCodeObject) {
  const void* tile = &tile_stub;
  hipFuncAttributes attributes{};
  ok(hipFuncGetAttributes(&attributes, tile));
  EXPECT_EQ(attributes.sharedSizeBytes, 16384U);
  EXPECT_EQ(attributes.maxThreadsPerBlock, 128);
  refused(hipErrorInvalidDeviceFunction, hipFuncGetAttributes(&attributes, counter));

  // The device's 64 KiB of shared memory are the limit.
  int blocks = 0, threads = 0, processors = 0;
  ok(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tile, 64, 0));
  EXPECT_EQ(blocks, 4);
  ok(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, tile, 64, 16384, 0));
  EXPECT_EQ(blocks, 2);
  ok(hipDeviceGetAttribute(&processors, hipDeviceAttributeMultiprocessorCount, 0));
  ok(hipOccupancyMaxPotentialBlockSize(&blocks, &threads, tile, 0, 64));
  EXPECT_EQ(threads, 64);
  EXPECT_EQ(blocks, 4 * processors);
  ok(hipModuleOccupancyMaxPotentialBlockSize(&blocks, &threads, function("tile"), 16384, 128));
  EXPECT_EQ(threads, 128);
  EXPECT_EQ(blocks, 2 * processors);
}

TEST_F(HipRegistered, HintsLeaveAKernelAsItWas) {
  const void* tile = &tile_stub;
  hipFuncAttributes before{}, after{};
  ok(hipFuncGetAttributes(&before, tile));
  ok(hipFuncSetAttribute(tile, hipFuncAttributeMaxDynamicSharedMemorySize, 16));
  ok(hipFuncSetCacheConfig(tile, hipFuncCachePreferShared));
  ok(hipFuncSetSharedMemConfig(tile, hipSharedMemBankSizeEightByte));
  ok(hipFuncGetAttributes(&after, tile));
  EXPECT_EQ(after.maxDynamicSharedSizeBytes, before.maxDynamicSharedSizeBytes);
}

TEST_F(HipRegistered, TheSameImageLoadedAsAModuleHasItsOwnKernels) {
  hipFunction_t registered = nullptr, loaded = nullptr;
  ok(reinterpret_cast<hipError_t (*)(hipFunction_t*, const void*)>(
      symbol_of(6, "hipGetFuncBySymbol"))(&registered, &tile_stub));
  hipModule_t again = nullptr;
  ok(hipModuleLoadDataEx(&again, bundle.data(), 0, nullptr, nullptr));
  ok(hipModuleGetFunction(&loaded, again, "tile"));
  EXPECT_NE(loaded, registered);
  ok(hipModuleUnload(again));
  EXPECT_STREQ(hipKernelNameRef(registered), "tile");
}

TEST_F(HipRegistered, AManagedVariableIsSharedWithTheHost) {
  float initial = 3;
  float* managed = nullptr;
  call("__hipRegisterManagedVar", binary, &managed, &initial, "managed", sizeof initial, 4U);
  ASSERT_TRUE(managed);
  EXPECT_EQ(*managed, 3);
  ok(hipMemcpyToSymbolAsync(static_cast<const void*>(managed), memory, 4, 0, hipMemcpyDefault,
                            stream));
  ok(hipStreamSynchronize(stream));
  EXPECT_EQ(*managed, 1);
}

TEST_F(HipRegistered, LaunchConfigurationsNest) {
  ok(__hipPushCallConfiguration(1, 2, 3, stream));
  ok(__hipPushCallConfiguration(4, 5, 6, non_blocking));
  dim3 grid, block;
  size_t bytes = 0;
  hipStream_t on = nullptr;
  ok(__hipPopCallConfiguration(&grid, &block, &bytes, &on));
  EXPECT_TRUE(grid.x == 4 && block.x == 5 && bytes == 6 && on == non_blocking);
  ok(__hipPopCallConfiguration(&grid, &block, &bytes, &on));
  EXPECT_TRUE(grid.x == 1 && block.x == 2 && bytes == 3 && on == stream);
  refused(hipErrorMissingConfiguration, __hipPopCallConfiguration(&grid, &block, &bytes, &on));
}

TEST_F(HipRegistered, AStaleHandleDoesNotUnloadTheProgramsOwnKernels) {
  set_option("handles", "reuse");
  hipModule_t stale = nullptr;
  ok(hipModuleLoadData(&stale, bundle.data()));
  ok(hipModuleUnload(stale));
  ok(hipLaunchKernel(&scale_stub, 1, 1, arguments, 0, stream));
  ASSERT_THAT(stale, IsLive());
  EXPECT_FINDING("invalid-call", EXPECT_NE(hipModuleUnload(stale), hipSuccess));
  ok(hipLaunchKernel(&scale_stub, 1, 1, arguments, 0, stream));
}

TEST_F(HipRegistered, ARejectedLaunchIsAnErrorUnlessItsErrorIsReadBeforeTheNextCall) {
  const auto after_rejection = [&](const std::function<void()>& rest) {
    return tests::verdicts_on([&] {
      ok(__hipPushCallConfiguration(1, 2048, 0, stream));
      dim3 grid;
      dim3 block;
      size_t bytes = 0;
      hipStream_t on = nullptr;
      ok(__hipPopCallConfiguration(&grid, &block, &bytes, &on));
      EXPECT_NE(hipLaunchKernel(&scale_stub, grid, block, nullptr, bytes, on), hipSuccess);
      rest();
    });
  };
  EXPECT_EQ(after_rejection([] { EXPECT_NE(hipGetLastError(), hipSuccess); }), tests::only_warned);
  EXPECT_EQ(after_rejection([] {
              ok(hipDeviceSynchronize());
              ok(hipGetLastError());
            }),
            tests::warned_and_failed);
}

}  // namespace gpumock::hip_tests
