// What a test author sees of the runtime: one call, under its own name, with its own codes.
#include <algorithm>

#include "unittests/mock_cuda/runtime/support.hpp"

extern "C" cudaError_t cudaMemset_ptds(void*, int, size_t);

namespace gpumock::cudart_tests::harness {

class CudartHarness : public FakeTest {};

TEST_F(CudartHarness, TheDriversWorkIsNoCallOfItsOwn) {
  IN_OWN_PROCESS();
  set_option("device-code", "skip");
  fail("cuMemAlloc");
  expect_finding("fault-not-struck");
  void* memory = new_memory();
  ok(saxpy(memory, memory, nullptr));
  ok(cudaFree(memory));
  EXPECT_FINDING("double-release", cudaFree(memory));
  std::string log;
  for (const Call& call : calls()) log += call.function + " ";
  EXPECT_EQ(log, "cudaMalloc cudaLaunchKernel cudaFree cudaFree ");
}

TEST_F(CudartHarness, FaultsSpiesAndRefusalsSetTheLastError) {
  IN_OWN_PROCESS();
  void* memory = nullptr;
  fail("cudaMalloc@1=cudaErrorDevicesUnavailable");
  EXPECT_EQ(cudaMalloc(&memory, 4), cudaErrorDevicesUnavailable);
  EXPECT_EQ(cudaGetLastError(), cudaErrorDevicesUnavailable);

  GPUMOCK_SPY(wait, cudaDeviceSynchronize);
  EXPECT_CALL(wait, Call).WillOnce(testing::Return(cudaErrorAssert));
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorAssert);
  EXPECT_EQ(cudaGetLastError(), cudaErrorAssert);

  EXPECT_FINDING("unsupported-call", cudaDestroyExternalMemory(nullptr));
  EXPECT_EQ(cudaGetLastError(), cudaErrorNotSupported);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(CudartHarness, ASweepFindsTheLeakBehindAFailedCopy) {
  IN_OWN_PROCESS();
  const auto upload = [](bool buggy) {
    void* memory = nullptr;
    if (cudaMalloc(&memory, sizeof buggy) != cudaSuccess) return;
    if (cudaMemcpy(memory, &buggy, sizeof buggy, cudaMemcpyHostToDevice) != cudaSuccess && buggy)
      return;
    cudaFree(memory);
  };
  EXPECT_THAT(sweep_faults([&] { upload(true); }).message(),
              HasSubstr("cudaMemcpy@1=cudaErrorLaunchFailure"));
  EXPECT_TRUE(sweep_faults([&] { upload(false); }));
}

TEST_F(CudartHarness, ALostDeviceIsLostToBothApis) {
  IN_OWN_PROCESS();
  const World w;
  set_option("lose-device", "cudaStreamSynchronize");
  EXPECT_EQ(cudaStreamSynchronize(w.s), cudaErrorECCUncorrectable);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ECC_UNCORRECTABLE);
}

TEST_F(CudartHarness, EachThreadHasItsOwnDevice) {
  IN_OWN_PROCESS();
  const auto device_of_new_memory = [] {
    cudaPointerAttributes attributes{};
    void* memory = new_memory();
    ok(cudaPointerGetAttributes(&attributes, memory));
    ok(cudaFree(memory));
    return attributes.device;
  };
  ok(cudaSetDevice(1));
  on_thread([&] { EXPECT_EQ(device_of_new_memory(), 0); });
  EXPECT_EQ(device_of_new_memory(), 1);
  ok(cudaDeviceReset());
  EXPECT_EQ(device_of_new_memory(), 1);
}

TEST_F(CudartHarness, CopiesBetweenPeers) {
  IN_OWN_PROCESS();
  const World w;
  ok(cudaDeviceEnablePeerAccess(1, 0));
  ok(cudaSetDevice(1));
  void* remote = new_memory();
  ok(cudaMemset(remote, 7, 1));
  ok(cudaMemcpyPeer(w.x, 0, remote, 1, 1));
  ok(cudaSetDevice(0));
  char byte = 0;
  ok(cudaMemcpy(&byte, w.x, 1, cudaMemcpyDeviceToHost));
  EXPECT_EQ(byte, 7);
  ok(cudaFree(remote));
}

TEST_F(CudartHarness, ATwinUsesThePerThreadStream) {
  IN_OWN_PROCESS();
  const World w;
  ok(cudaMemset_ptds(w.x, 1, 4));
  ok(cudaMemsetAsync(w.x, 2, 4, cudaStreamPerThread));
  ok(cudaDeviceSynchronize());
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_FINDING("race", cudaMemset_ptds(w.x, 1, 4), cudaMemsetAsync(w.x, 2, 4, w.s),
                 cudaDeviceSynchronize());
}

TEST_F(CudartHarness, OnlyTheApplicationsReferenceToThePrimaryContextLeaks) {
  IN_OWN_PROCESS();
  CUcontext primary = nullptr;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&primary, 1);
  ok(cudaSetDevice(0));
  ok(cudaSetDevice(1));
  EXPECT_THAT(take_leaks(), ElementsAre(IsFinding("leak", HasSubstr("device 1) still has 1 ref"))));
}

TEST_F(CudartHarness, ALibraryOfStandInsOutlastsTheStartOfATest) {
  GPUMOCK_NEEDS_OPTIONS("kernels=" CUDART_PROGRAMS "/libcudart_stand_ins.so");
  gpumock_end_test();
  gpumock_begin_test();
  const World w;
  w.pinned[0] = 3;
  w.pinned[1] = 1;
  ok(saxpy(&w.pinned[0], &w.pinned[1], w.s));
  ok(cudaStreamSynchronize(w.s));
  EXPECT_EQ(w.pinned[1], 7);
}

TEST_F(CudartHarness, AnOlderDriverIsInsufficient) {
  GPUMOCK_NEEDS_OPTIONS("profile=h100-cuda12.8");
  int version = 0;
  ok(cudaDriverGetVersion(&version));
  EXPECT_EQ(version, 12080);
  EXPECT_EQ(cudaSetDevice(0), cudaErrorInsufficientDriver);
}

TEST_F(CudartHarness, TheLibraryOfTheProgramsOwnKernelsCannotBeUnloaded) {
  IN_OWN_PROCESS();
  const World world;
  cudaKernel_t kernel = nullptr;
  CUlibrary library = nullptr;
  ok(cudaGetKernel(&kernel, saxpy_stub()));
  ASSERT_EQ(cuKernelGetLibrary(&library, kernel), CUDA_SUCCESS);
  EXPECT_FINDING("invalid-call", EXPECT_NE(cudaLibraryUnload(library), cudaSuccess));
  ok(saxpy(world.x, world.y, world.s));
}

TEST_F(CudartHarness, ABoxThatLeavesItsAllocationIsOneBadFill) {
  IN_OWN_PROCESS();
  const World world;
  const auto [low, high] = std::minmax(world.x, world.y, std::less{});
  const size_t distance = static_cast<char*>(high) - static_cast<char*>(low);
  EXPECT_FINDING("out-of-bounds", EXPECT_EQ(cudaMemset3D({low, 1, 1, distance}, 0, {1, 1, 2}),
                                            cudaErrorInvalidValue));

  cudaGraph_t graph = nullptr;
  size_t nodes = 0;
  ok(cudaStreamBeginCapture(world.s, cudaStreamCaptureModeGlobal));
  EXPECT_FINDING("out-of-bounds", ok(cudaMemset3DAsync({low, 4, 4, 2}, 0, {4, 1, 1000}, world.s)));
  ok(cudaStreamEndCapture(world.s, &graph));
  ok(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT_EQ(nodes, 1U);
  ok(cudaGraphDestroy(graph));
}

}  // namespace gpumock::cudart_tests::harness
