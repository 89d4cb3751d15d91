// Each kind of object, leaked, ended twice, and used after its end.
#include <algorithm>
#include <semaphore>
#include <thread>

#include "unittests/mock_cuda/findings/support.hpp"

namespace gpumock::cuda_tests::lifetime {

// Addresses and handles alike travel as pointers here.
struct Kind {
  const char* name;
  void* (*create)(World&);
  CUresult (*use)(World&, void*);
  CUresult (*end)(World&, void*);
};

template <typename Handle, typename Create>
void* made(Create create) {
  Handle handle{};
  ok(create(&handle));
  return reinterpret_cast<void*>(handle);
}

#define KIND(name, Handle, create, use, end)                       \
  {                                                                \
    name,                                                          \
        []([[maybe_unused]] World& w) {                            \
          return made<Handle>([&](Handle* it) { return create; }); \
        },                                                         \
        []([[maybe_unused]] World& w, void* raw) {                 \
          auto it = reinterpret_cast<Handle>(raw);                 \
          return use;                                              \
        },                                                         \
        []([[maybe_unused]] World& w, void* raw) {                 \
          auto it = reinterpret_cast<Handle>(raw);                 \
          return end;                                              \
        }                                                          \
  }

unsigned any_number;
size_t any_size;
cuuint64_t any_flags;
const CUmemPoolProps pool_properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                     .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};

CUresult create_in_background(CUcontext* context) {
  ok(cuCtxCreate(context, nullptr, 0, 0));
  return cuCtxPopCurrent(nullptr);
}

CUresult link_kernels(CUlinkState state) {
  std::string text = kernels_ptx;
  return cuLinkAddData(state, CU_JIT_INPUT_PTX, text.data(), text.size() + 1, "", 0, nullptr,
                       nullptr);
}

void forget(void* /*data*/) {}

const Kind kinds[] = {
    KIND("CUcontext", CUcontext, create_in_background(it), cuCtxSynchronize_v2(it),
         cuCtxDestroy(it)),
    KIND("CUstream", CUstream, cuStreamCreate(it, 0), cuStreamSynchronize(it), cuStreamDestroy(it)),
    KIND("CUevent", CUevent, cuEventCreate(it, 0), cuEventRecord(it, w.s), cuEventDestroy(it)),
    KIND("CUmodule", CUmodule, cuModuleLoadData(it, kernels_ptx),
         cuModuleGetFunctionCount(&any_number, it), cuModuleUnload(it)),
    KIND("CUlibrary", CUlibrary,
         cuLibraryLoadData(it, kernels_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0),
         cuLibraryGetKernelCount(&any_number, it), cuLibraryUnload(it)),
    KIND("CUlinkState", CUlinkState, cuLinkCreate(0, nullptr, nullptr, it), link_kernels(it),
         cuLinkDestroy(it)),
    KIND("CUgraph", CUgraph, cuGraphCreate(it, 0), cuGraphGetNodes(it, nullptr, &any_size),
         cuGraphDestroy(it)),
    KIND("CUgraphExec", CUgraphExec, (*it = instantiate(capture(w.s, [] {})), CUDA_SUCCESS),
         cuGraphExecGetFlags(it, &any_flags), cuGraphExecDestroy(it)),
    KIND("CUmemoryPool", CUmemoryPool, cuMemPoolCreate(it, &pool_properties),
         cuMemPoolTrimTo(it, 0), cuMemPoolDestroy(it)),
    KIND("CUuserObject", CUuserObject, cuUserObjectCreate(it, nullptr, forget, 1, 1),
         (cuUserObjectRetain(it, 1) ? CUDA_ERROR_INVALID_VALUE : cuUserObjectRelease(it, 1)),
         cuUserObjectRelease(it, 1)),
    KIND("device memory", CUdeviceptr, cuMemAlloc(it, 64), fill(it, w.s), cuMemFree(it)),
    KIND("managed memory", CUdeviceptr, cuMemAllocManaged(it, 64, CU_MEM_ATTACH_GLOBAL),
         fill(it, w.s), cuMemFree(it)),
    KIND("stream-ordered memory", CUdeviceptr, cuMemAllocAsync(it, 64, w.s), fill(it, w.s),
         cuMemFreeAsync(it, w.s)),
    KIND("pinned memory", void*, cuMemAllocHost(it, 64), cuMemcpyHtoD(w.memory, it, 4),
         cuMemFreeHost(it)),
};
#undef KIND

class CudaLifetime : public CudaTest, public testing::WithParamInterface<int> {
 protected:
  const Kind& kind = kinds[GetParam()];
};
INSTANTIATE_TEST_SUITE_P(, CudaLifetime, testing::Range(0, static_cast<int>(std::size(kinds))),
                         [](const auto& row) {
                           std::string name = kinds[row.param].name;
                           std::ranges::replace_if(
                               name, [](char c) { return c < 'A'; }, '_');
                           return name;
                         });

TEST_P(CudaLifetime, IsNamedOnlyOnceItHasEnded) {
  void* object = kind.create(*this);
  ok(kind.use(*this, object));
  ok(kind.end(*this, object));
  EXPECT_THAT(take_leaks(), IsEmpty());
  EXPECT_THAT(take_findings(), IsEmpty());

  EXPECT_NE(kind.use(*this, object), CUDA_SUCCESS);
  EXPECT_NE(kind.end(*this, object), CUDA_SUCCESS);
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("use-after-release", HasSubstr(kind.name)),
                                           IsFinding("double-release", HasSubstr(kind.name))));
}

TEST_P(CudaLifetime, LeaksFromOneLineFold) {
  std::vector<void*> objects(3);
  for (void*& object : objects) object = kind.create(*this);
  const std::vector<Finding> leaks = take_leaks();
  ASSERT_THAT(leaks, ElementsAre(IsFinding("leak", HasSubstr(kind.name))));
  EXPECT_EQ(leaks[0].count, 3U);
  for (void* object : objects) ok(kind.end(*this, object));
}

TEST_P(CudaLifetime, AValueThatWasNeverOneIsNamed) {
  long local = 0;
  for (void* value : {static_cast<void*>(&local), static_cast<void*>(function("scale"))}) {
    EXPECT_FINDING("invalid-handle", EXPECT_NE(kind.end(*this, value), CUDA_SUCCESS));
  }
}

class CudaContexts : public CudaTest {};

TEST_F(CudaContexts, WhatDiesWithItsContextIsNoLeakButCannotBeUsed) {
  CUstream its_stream = nullptr;
  CUdeviceptr its_memory = 0;
  {
    const World inner;
    its_stream = new_stream();
    its_memory = new_memory();
    instantiate(capture(its_stream, [] {}));
  }
  EXPECT_THAT(take_leaks(), IsEmpty());
  EXPECT_FINDING("use-after-release", cuStreamQuery(its_stream));
  EXPECT_FINDING("use-after-release", fill(its_memory, s));
}

TEST_F(CudaContexts, APrimaryContextIsCountedAndRevives) {
  // In a process of its own, since the runtime keeps its reference from earlier tests.
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  CUcontext first = nullptr, second = nullptr;
  ok(cuDevicePrimaryCtxRetain(&first, 0));
  EXPECT_REFCOUNT_DELTA(first, +1, cuDevicePrimaryCtxRetain(&second, 0));
  ok(cuDevicePrimaryCtxRelease(0));
  EXPECT_THAT(take_leaks(), ElementsAre(IsFinding("leak", HasSubstr("primary of device 0"))));
  ok(cuDevicePrimaryCtxRelease(0));
  EXPECT_FINDING("double-release", cuDevicePrimaryCtxRelease(0));
  EXPECT_FINDING("use-after-release", cuCtxSynchronize_v2(first));
  ok(cuDevicePrimaryCtxRetain(&second, 0));
  ok(cuCtxSynchronize_v2(first));
  ok(cuDevicePrimaryCtxRelease(0));
}

TEST_F(CudaContexts, AReportTellsTheStoryInLines) {
  CUdeviceptr address = 0;
  const int line = __LINE__;
  cuMemAlloc(&address, 64);
  cuMemFree(address);
  cuMemsetD8(address, 0, 1);
  std::vector<std::string> story;
  const Finding finding = take_findings().at(0);
  story.reserve(finding.stacks.size());
  for (const Stack& stack : finding.stacks) {
    story.push_back(stack.label + " +" + std::to_string(stack.frames.at(0).line - line));
  }
  EXPECT_THAT(story, ElementsAre("used at +3", "freed at +2", "created at +1"));
  EXPECT_EQ(finding.api + " " + finding.function, "cuda cuMemsetD8");
}

TEST_F(CudaContexts, ACaptureThatIsNeverEndedIsALeak) {
  // In a process of its own, since the context has to outlast the test.
  GPUMOCK_NEEDS_OPTIONS("devices=1");
  expect_finding(IsFinding("leak", HasSubstr("was never ended")));
  ok(cuStreamBeginCapture(s, global));
  context = nullptr;
}

TEST_F(CudaContexts, ACaptureEndsWithTheChildGraphThatItFills) {
  CUgraph parent = capture(s, [] {}), child = nullptr;
  CUgraphNode node = nullptr;
  ok(cuGraphAddChildGraphNode(&node, parent, nullptr, 0, parent));
  ok(cuGraphChildGraphNodeGetGraph(node, &child));
  ok(cuStreamBeginCaptureToGraph(s, child, nullptr, nullptr, 0, global));
  ok(cuGraphDestroy(parent));
  CUstreamCaptureStatus status{};
  ok(cuStreamIsCapturing(s, &status));
  EXPECT_EQ(status, CU_STREAM_CAPTURE_STATUS_NONE);
}

TEST_F(CudaContexts, AStaleHandleDoesNotDestroyADefaultStream) {
  set_option("handles", "reuse");
  CUstream stale = new_stream();
  ok(cuStreamDestroy(stale));
  const World inner;
  ASSERT_THAT(stale, IsLive());
  EXPECT_FINDING("invalid-call", EXPECT_EQ(cuStreamDestroy(stale), CUDA_ERROR_INVALID_HANDLE));
  ok(fill(inner.memory, nullptr));
}

TEST_F(CudaContexts, ALogBufferWithNoRoomStillNeedsAByte) {
  char log = 'x';
  CUjit_option names[] = {CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {&log, nullptr};
  CUmodule loaded = nullptr;
  ok(cuModuleLoadDataEx(&loaded, kernels_ptx, 2, names, values));
  EXPECT_EQ(log, '\0');
  values[0] = reinterpret_cast<void*>(8);
  EXPECT_EQ(cuModuleLoadDataEx(&loaded, kernels_ptx, 2, names, values), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(take_findings().at(0).rule, "out-of-bounds");
}

TEST_F(CudaContexts, AStreamOutlastsTheRevivalOfAContextThatIsBeingReset) {
  CUcontext primary = nullptr;
  ok(cuDevicePrimaryCtxRetain(&primary, 0));
  ok(cuCtxPushCurrent(primary));
  CUstream old = new_stream();
  ok(cuEventRecord(event, s));
  ok(cuCtxWaitEvent(primary, event));
  std::binary_semaphore hold(0);
  ok(cuLaunchHostFunc(
      old, [](void* it) { static_cast<decltype(hold)*>(it)->acquire(); }, &hold));

  std::thread resetter([] { ok(cuDevicePrimaryCtxReset(0)); });
  unsigned flags = 0;
  for (int is_active = 1; is_active != 0;) ok(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
  ok(cuDevicePrimaryCtxRetain(&primary, 0));
  ok(cuStreamWaitEvent(old, event, 0));
  hold.release();
  resetter.join();

  EXPECT_THAT(old, IsReleased());
  ok(cuCtxPopCurrent(nullptr));
  for (int i = 0; i < 2; ++i) ok(cuDevicePrimaryCtxRelease(0));
}

}  // namespace gpumock::cuda_tests::lifetime
