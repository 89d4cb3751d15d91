// Other machines than the default one, other versions of the symbols, and the choice of driver.
#include <dlfcn.h>

#include <set>
#include <sstream>

#include "unittests/mock_cuda/findings/support.hpp"
#include "unittests/support/shell.hpp"

namespace gpumock::cuda_tests::machine {

template <typename... Parameters>
auto symbol(const char* name) {
  return reinterpret_cast<CUresult (*)(Parameters...)>(dlsym(RTLD_DEFAULT, name));
}

void* address_at(const char* name, int version, cuuint64_t flags = 0) {
  void* address = nullptr;
  ok(cuGetProcAddress(name, &address, version, flags, nullptr));
  return address;
}

class CudaMachine : public FakeTest {};

TEST_F(CudaMachine, DevicesDifferAndReachEachOther) {
  GPUMOCK_NEEDS_OPTIONS("devices=3");
  const World first(0), last(2);
  std::set<std::string> identities;
  for (CUdevice device = 0; device < 3; ++device) {
    char bus[16];
    CUuuid uuid;
    CUdevice found = -1;
    ok(cuDeviceGetPCIBusId(bus, sizeof bus, device));
    ok(cuDeviceGetUuid(&uuid, device));
    ok(cuDeviceGetByPCIBusId(&found, bus));
    EXPECT_EQ(found, device);
    identities.insert({bus, std::string(uuid.bytes, sizeof uuid.bytes)});
  }
  EXPECT_EQ(identities.size(), 6U);
  int number = -1;
  EXPECT_FINDING("invalid-call", EXPECT_EQ(cuDeviceGet(&number, 3), CUDA_ERROR_INVALID_DEVICE));
  ok(cuPointerGetAttribute(&number, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, last.memory));
  EXPECT_EQ(number, 2);
  ok(cuCtxEnablePeerAccess(first.context, 0));
  EXPECT_EQ(cuCtxEnablePeerAccess(first.context, 0), CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
  ok(cuCtxDisablePeerAccess(first.context));

  ok(fill(first.memory, first.s, 5));
  ok(cuMemcpyPeer(last.memory, last.context, first.memory, first.context, 4));
  EXPECT_EQ(word_at(last.memory), 5U);
  EXPECT_FINDING(IsFinding("wrong-context", HasSubstr("(device 2)")),
                 EXPECT_EQ(cuEventRecord(first.event, last.s), CUDA_ERROR_INVALID_HANDLE));
}

TEST_F(CudaMachine, EachDeviceHasItsOwnMemory) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  constexpr size_t most_of_it = size_t{70} << 30;
  const World first(0);
  CUdeviceptr address = new_memory(most_of_it);
  EXPECT_EQ(cuMemAlloc(&address, most_of_it), CUDA_ERROR_OUT_OF_MEMORY);
  const World second(1);
  address = new_memory(most_of_it) + most_of_it - 4;
  ok(fill(address, second.s, 5));
  EXPECT_EQ(word_at(address), 5U);
}

TEST_F(CudaMachine, AnOlderDriverLacksWhatCameLater) {
  GPUMOCK_NEEDS_OPTIONS("profile=h100-cuda12.8");
  int version = 0;
  ok(cuDriverGetVersion(&version));
  EXPECT_EQ(version, 12080);
  ok(cuInit(0));
  CUcontext context = nullptr;
  ok(cuCtxCreate(&context, nullptr, 0, 0));
  void* address = nullptr;
  EXPECT_EQ(cuGetProcAddress("cuInit", &address, 13000, 0, nullptr), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(address_at("cuMemGetMemPool", 12080), nullptr);
  EXPECT_EQ(address_at("cuCtxSynchronize", 12080), dlsym(RTLD_DEFAULT, "cuCtxSynchronize"));
  EXPECT_FINDING("wrong-platform",
                 EXPECT_EQ(cuCtxSynchronize_v2(context), CUDA_ERROR_NOT_SUPPORTED));
  EXPECT_FINDING("invalid-call", cuDeviceGetAttribute(
                                     &version, CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED, 0));
  CUmodule module = nullptr;
  ok(cuModuleLoadData(&module, ".version 8.7\n.target sm_90\n.address_size 64\n"));
  EXPECT_FINDING(
      "invalid-call",
      EXPECT_EQ(cuModuleLoadData(&module, ".version 9.0\n.target sm_90\n.address_size 64\n"),
                CUDA_ERROR_UNSUPPORTED_PTX_VERSION));
  ok(cuCtxDestroy(context));
}

class CudaSymbols : public CudaTest {};

TEST_F(CudaSymbols, OlderVersionsCaptureBuildAndUpdateGraphs) {
  CUstreamCaptureStatus status{};
  cuuint64_t id = 0;
  CUgraph graph = nullptr;
  ok(symbol<CUstream>("cuStreamBeginCapture")(s));
  ok(fill(memory, s, 5));
  ok(symbol<CUstream, void*, void*>("cuStreamGetCaptureInfo")(s, &status, &id));
  ok(cuStreamEndCapture(s, &graph));
  EXPECT_EQ(graph_of(graph).id, id);

  float factor = 2;
  void* arguments[] = {&memory, &factor};
  CUDA_KERNEL_NODE_PARAMS_v1 kernel{function("scale"), 3, 1, 1, 32, 1, 1, 0, arguments, nullptr};
  CUgraphNode nodes[2] = {};
  size_t count = 1;
  ok(cuGraphGetNodes(graph, nodes, &count));
  ok(symbol<void*, CUgraph, void*, size_t, void*>("cuGraphAddKernelNode")(&nodes[1], graph, nullptr,
                                                                          0, &kernel));
  CUDA_KERNEL_NODE_PARAMS_v1 read[2] = {};
  ok(symbol<CUgraphNode, void*>("cuGraphKernelNodeGetParams")(nodes[1], read));
  EXPECT_EQ(read[0].gridDimX, 3U);
  EXPECT_EQ(read[1].gridDimX, 0U) << "it wrote past the older struct";

  CUgraphExec exec = nullptr;
  CUgraphNode blamed = nodes[0];
  const auto instantiate_v2 = symbol<void*, CUgraph, void*, char*, size_t>("cuGraphInstantiate_v2");
  ok(instantiate_v2(&exec, graph, &blamed, nullptr, 0));
  EXPECT_EQ(blamed, nullptr);
  ok(symbol<CUgraph, void*, void*, size_t>("cuGraphAddDependencies")(graph, &nodes[0], &nodes[1],
                                                                     1));
  CUgraphNode from = nullptr, to = nullptr;
  ok(symbol<CUgraph, void*, void*, void*>("cuGraphGetEdges")(graph, &from, &to, &count));
  EXPECT_TRUE(from == nodes[0] && to == nodes[1]);
  CUgraphExecUpdateResult result{};
  EXPECT_EQ((symbol<CUgraphExec, CUgraph, void*, void*>("cuGraphExecUpdate")(exec, graph, &blamed,
                                                                             &result)),
            CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  EXPECT_EQ(result, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
  ok(cuGraphDestroy(graph));
  EXPECT_EQ(call_count("cuGraphExecUpdate"), 1U) << "every version counts as the one function";
}

TEST_F(CudaSymbols, OlderVersionsMakeContextsAndLookUp) {
  CUcontext made = nullptr;
  unsigned flags = 0;
  ok(symbol<void*, unsigned, CUdevice>("cuCtxCreate_v2")(&made, CU_CTX_SCHED_YIELD, 0));
  ok(cuCtxGetFlags(&flags));
  EXPECT_EQ(flags, CU_CTX_SCHED_YIELD);
  ok(symbol<CUcontext>("cuCtxDestroy")(made));
  EXPECT_EQ(address_at("cuCtxCreate", 11040), dlsym(RTLD_DEFAULT, "cuCtxCreate_v3"));
  EXPECT_EQ(address_at("cuMemcpyHtoD", 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM),
            dlsym(RTLD_DEFAULT, "cuMemcpyHtoD_v2_ptds"));
  void* address = nullptr;
  EXPECT_EQ((symbol<const char*, void*, int, cuuint64_t>("cuGetProcAddress")("cuNone", &address,
                                                                             11030, 0)),
            CUDA_ERROR_NOT_FOUND);
}

TEST_F(CudaSymbols, WhatIsNotModelledSaysSo) {
  EXPECT_FINDING("unsupported-call",
                 EXPECT_EQ(cuGreenCtxDestroy(nullptr), CUDA_ERROR_NOT_SUPPORTED));
}

class CudaProcess : public process_tests::ShellTest {
 protected:
  CudaProcess() {
    variables_["LISTER"] = GPUMOCK_DEVICE_LISTER;
    variables_["LD_LIBRARY_PATH"] = "";
  }
};

TEST_F(CudaProcess, EverySymbolOfNvidiasStubIsExported) {
  variables_["STUB"] = GPUMOCK_CUDA_STUB;
  if (variables_["STUB"].empty()) GTEST_SKIP() << "no CUDA toolkit with stubs/libcuda.so was found";
  std::istringstream names(
      output_of(R"(nm -D --defined-only "$STUB" | grep -o ' cu[A-Za-z0-9_]*')"));
  int count = 0;
  for (std::string name; names >> name; ++count) {
    EXPECT_NE(dlsym(RTLD_DEFAULT, name.c_str()), nullptr) << name;
  }
  EXPECT_GT(count, 600);
}

TEST_F(CudaProcess, RunGivesAProgramTheFakeWithItsOptions) {
  EXPECT_EQ(output_of(R"(gpumock run -- "$LISTER")"), "NVIDIA H100 80GB HBM3, 13000\n");
  write("own.json", R"({"version": 1, "extends": "h100-cuda12.8", "cuda": {"name": "Mine"}})");
  EXPECT_EQ(output_of(R"(gpumock run --profile own.json --devices 2 -- sh -c '"$LISTER"')"),
            "Mine, 12080\nMine, 12080\n");
  write(
      "bad.json",
      R"({"version": 1, "extends": "h100", "cuda": {"attributes": {"CU_DEVICE_ATTRIBUTE_WRAP_SIZE": 1}}})");
  EXPECT_THAT(expect_status(2, R"(gpumock run --profile bad.json -- "$LISTER")").err,
              HasSubstr(R"(did you mean "CU_DEVICE_ATTRIBUTE_WARP_SIZE")"));
}

TEST_F(CudaProcess, TheFakeNeverPassesForARealDriver) {
  EXPECT_EQ(output_of(R"(GPUMOCK_DRIVER=real LD_LIBRARY_PATH="$FAKES" "$LISTER")"),
            "cuInit: " + std::to_string(CUDA_ERROR_NO_DEVICE) + "\n");
}

// The test below reads what this one prints.
TEST(CudaDriverProbe, NamesTheLoadedLibrary) {
  Dl_info found{};
  ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "cuInit"), &found), 0);
  std::printf("cuInit is in %s\n", found.dli_fname);
}

// A copy of the fake plays the machine's driver: all that matters is which file is loaded.
TEST_F(CudaProcess, ATestBinarySwapsInTheDriverThatIsAskedFor) {
  output_of(R"(mkdir installed && cp "$FAKES/libcuda.so.1" installed)");
  const std::string run =
      R"(LD_LIBRARY_PATH="$PWD/installed" "$UNITTESTS" --gtest_filter='CudaDriverProbe.*')";
  EXPECT_THAT(output_of(run), HasSubstr("/gpumock/libcuda.so.1\n"));
  EXPECT_THAT(output_of("GPUMOCK_DRIVER=real " + run), HasSubstr("/cuda-layer/libcuda.so.1\n"));
}

}  // namespace gpumock::cuda_tests::machine
