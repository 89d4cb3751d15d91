// Injected faults: a memory limit, a command that fails, and a lost device.
#include "unittests/mock_cuda/findings/support.hpp"

namespace gpumock::cuda_tests::faults {

class CudaFaults : public CudaTest {};

TEST_F(CudaFaults, TheMemoryLimitCoversEveryKindOfDeviceMemory) {
  set_option("memory-limit", "1M");
  constexpr size_t most = 1000 << 10;
  CUdeviceptr address = 0;
  CUgraphExec allocating = instantiate(capture(s, [&] { ok(cuMemAllocAsync(&address, most, s)); }));
  const CUdeviceptr taken = new_memory(most);
  size_t free_bytes = 0;
  ok(cuMemGetInfo(&free_bytes, nullptr));
  EXPECT_LE(free_bytes, size_t{24} << 10);
  EXPECT_EQ(cuMemAlloc(&address, most), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(cuMemAllocAsync(&address, most, s), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(cuGraphLaunch(allocating, s), CUDA_ERROR_OUT_OF_MEMORY);
  ok(cuMemAllocManaged(&address, most, CU_MEM_ATTACH_GLOBAL));
  ok(cuMemFree(taken));
  ok(cuMemAllocAsync(&address, most, s));
  ok(cuMemFreeAsync(address, s));
  ok(cuMemAlloc(&address, most));
}

TEST_F(CudaFaults, AFailedCommandFailsItsContextFromTheNextWaitOn) {
  const std::function<CUresult(World&)> waits[] = {
      [](World& w) { return cuStreamSynchronize(w.s); },
      [](World& w) { return cuEventSynchronize(w.event); },
      [](World& w) { return cuEventQuery(w.event); },
      [](World& w) { return cuMemcpyDtoH(w.pinned, w.memory, 4); },
      [](World& w) { return cuStreamDestroy(w.s), cuCtxSynchronize(); }};
  for (const auto& wait : waits) {
    World failing;
    CUdeviceptr pooled = 0;
    ok(cuMemAllocAsync(&pooled, 4, failing.t));
    set_option("fail-command", "kernel@1");
    ok(failing.scale(failing.memory, failing.s));
    ok(cuEventRecord(failing.event, failing.s));
    CUresult code = CUDA_ERROR_NOT_READY;
    while (code == CUDA_ERROR_NOT_READY) code = wait(failing);
    EXPECT_EQ(code, CUDA_ERROR_LAUNCH_FAILED);

    CUdeviceptr address = 0;
    EXPECT_EQ(cuMemAlloc(&address, 4), CUDA_ERROR_LAUNCH_FAILED);
    EXPECT_EQ(fill(failing.memory, failing.t), CUDA_ERROR_LAUNCH_FAILED);
    ok(cuStreamSynchronize(s));
    // A program that cleans up has no leak.
    EXPECT_EQ(cuMemFreeAsync(pooled, failing.t), CUDA_ERROR_LAUNCH_FAILED);
    EXPECT_EQ(cuMemFree(failing.memory), CUDA_ERROR_LAUNCH_FAILED);
    EXPECT_FINDING("double-release", cuMemFree(failing.memory));
  }
}

TEST_F(CudaFaults, AResetClearsTheFailure) {
  // In a process of its own, since the runtime keeps its reference from earlier tests.
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  CUcontext primary = nullptr;
  ok(cuDevicePrimaryCtxRetain(&primary, 0));
  ok(cuCtxPushCurrent(primary));
  stand_in("scale", [](const Launch&, std::span<float>, float) { throw std::runtime_error("no"); });
  ok(cuModuleLoadData(&module, kernels_ptx));
  ok(scale(new_memory(), nullptr));
  EXPECT_FINDING("invalid-call", EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED));
  ok(cuDevicePrimaryCtxRelease(0));
  ok(cuDevicePrimaryCtxRetain(&primary, 0));
  ok(cuCtxSynchronize());
  ok(cuCtxPopCurrent(nullptr));
  ok(cuDevicePrimaryCtxRelease(0));
}

TEST_F(CudaFaults, ALostDeviceStaysLostButLetsAProgramCleanUp) {
  set_option("lose-device", "cuLaunchKernel@2");
  ok(scale(memory, s));
  CUdeviceptr address = 0;
  CUcontext next = nullptr;
  for (const CUresult code :
       {scale(memory, s), cuStreamSynchronize(t), cuEventQuery(event), cuMemAlloc(&address, 4),
        cuCtxCreate(&next, nullptr, 0, 0), cuMemFree(memory)}) {
    EXPECT_EQ(code, CUDA_ERROR_ECC_UNCORRECTABLE);
  }
  const char* name = nullptr;
  ok(cuGetErrorName(CUDA_ERROR_ECC_UNCORRECTABLE, &name));
  ok(cuStreamDestroy(s));
  EXPECT_THAT(live_objects("device memory"), testing::SizeIs(1));
}

TEST_F(CudaFaults, AFaultWithNoCodeGetsOneThatFitsTheCall) {
  for (const char* function : {"cuMemAlloc@1", "cuLaunchKernel@1", "cuStreamSynchronize@1"})
    fail(function);
  CUdeviceptr address = 0;
  EXPECT_EQ(cuMemAlloc(&address, 4), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(scale(memory, s), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  EXPECT_EQ(cuStreamSynchronize(s), CUDA_ERROR_LAUNCH_FAILED);
}

TEST_F(CudaFaults, ASweepFindsTheErrorPathThatForgetsToFree) {
  const auto upload = [&](bool buggy) {
    CUdeviceptr address = 0;
    if (cuMemAlloc(&address, 4) != CUDA_SUCCESS) return;
    if (cuMemcpyHtoD(address, pinned, 4) != CUDA_SUCCESS && buggy) return;
    cuMemFree(address);
  };
  EXPECT_TRUE(sweep_faults([&] { upload(false); }));
  const std::string report = sweep_faults([&] { upload(true); }).message();
  EXPECT_THAT(report, HasSubstr("failing cuMemcpyHtoD leads to leak"));
  EXPECT_THAT(report, HasSubstr("=CUDA_ERROR_LAUNCH_FAILED"));
  EXPECT_THAT(report, HasSubstr("2 injected faults: 1 problem"));
}

TEST(CudaDeathTest, ADevicePointerOnTheHostIsNamed) {
  GPUMOCK_NEEDS_FAKE();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(*reinterpret_cast<volatile char*>(World().memory) = 1,
               "device-pointer-on-host.*device memory");
}

}  // namespace gpumock::cuda_tests::faults
