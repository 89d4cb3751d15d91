// What a test author sees of CUDA: stand-ins, matchers, spies, faults and the schedule.
#include <gtest/gtest-spi.h>

#include <array>
#include <atomic>

#include "unittests/mock_cuda/findings/support.hpp"

namespace gpumock::cuda_tests::harness {

using testing::Not;

struct View {
  CUdeviceptr first;
  size_t count;
};

class CudaHarness : public CudaTest {
 protected:
  void use_a_scale_that_cannot_run() {
    set_option("device-code", "run");
    ok(cuModuleLoadData(&module, R"(.version 8.0
      .target sm_90
      .address_size 64
      .visible .entry scale(.param .u64 values, .param .f32 factor) { ret.exotic; })"));
  }
};

TEST_F(CudaHarness, AStandInGetsTheGeometryAndTheMemory) {
  stand_in("scale", [](const Launch& launch, std::span<float> values, float factor) {
    EXPECT_EQ(launch.work_items(), 64U);
    EXPECT_EQ(values.size_bytes(), buffer_bytes - sizeof(float));
    for (float& value : values) value *= factor;
  });
  std::array<float, 2> values{3, 4};
  ok(cuMemcpyHtoD(memory, values.data(), sizeof values));
  ok(scale(memory + sizeof(float), s));
  ok(cuMemcpyDtoH(values.data(), memory, sizeof values));
  EXPECT_THAT(values, ElementsAre(3, 8));
}

TEST_F(CudaHarness, AStandInGoesByItsSourceNameAndReachesIntoStructs) {
  stand_in("twice<int>", [](const Launch&, std::span<int> values) { values[0] *= 2; });
  stand_in("apply",
           [](const Launch&, View view) { device_span<size_t>(view.first)[0] += view.count; });
  View view{0, 3};
  ok(cuModuleGetGlobal(&view.first, nullptr, module, "counter"));
  ok(cuMemcpyDtoD(memory, view.first, sizeof(int)));
  view.first = memory;
  void* arguments[] = {&view};
  for (const char* name : {"_Z5twiceIiEvPT_", "apply"}) {
    ok(cuLaunchKernel(function(name), 1, 1, 1, 1, 1, 1, 0, s, arguments, nullptr));
  }
  EXPECT_EQ(word_at(memory), 7U * 2 + 3);
  EXPECT_THAT(launches(), ElementsAre(IsLaunchOf("twice<int>"), IsLaunchOf("apply")));
}

TEST_F(CudaHarness, ALaunchThatNothingRunsIsAnErrorButSucceeds) {
  use_a_scale_that_cannot_run();
  ok(fill(memory, s, 5));
  ok(scale(memory, s));
  EXPECT_EQ(word_at(memory), 5U);
  const std::vector<Finding> raised = take_findings();
  ASSERT_EQ(raised.size(), 1U);
  EXPECT_EQ(raised[0].rule, "kernel-not-run");
  EXPECT_EQ(raised[0].severity, "error");
  EXPECT_THAT(raised[0].message, testing::AllOf(HasSubstr("\"scale\""), HasSubstr("ret.exotic")));

  stand_in("scale", [](const Launch&, std::span<unsigned> values, float) { ++values[0]; });
  ok(scale(memory, s));
  EXPECT_EQ(word_at(memory), 6U);
}

TEST_F(CudaHarness, AKernelOfAGraphIsReportedOnlyWhenTheGraphIsLaunched) {
  use_a_scale_that_cannot_run();
  CUgraph graph = capture(s, [&] { ok(scale(memory, s)); });
  ok(cuCtxSynchronize());
  EXPECT_THAT(take_findings(), IsEmpty());
  EXPECT_FINDING("kernel-not-run", launch_once(graph, s); ok(cuCtxSynchronize()));
}

TEST_F(CudaHarness, EveryFormOfLaunchGivesTheSameArguments) {
  CUfunction kernel = function("scale");
  struct {
    CUdeviceptr values;
    float factor;
  } packed{memory, 2};
  size_t size = sizeof packed.values + sizeof packed.factor;
  void* each[] = {&packed.values, &packed.factor};
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  const CUlaunchConfig config{4, 2, 1, 32, 1, 1, 16, s};
  ok(cuLaunchKernel(kernel, 4, 2, 1, 32, 1, 1, 16, s, each, nullptr));
  ok(cuLaunchKernel(kernel, 4, 2, 1, 32, 1, 1, 16, s, nullptr, extra));
  ok(cuLaunchKernelEx(&config, kernel, each, nullptr));
  ok(cuLaunchCooperativeKernel(kernel, 4, 2, 1, 32, 1, 1, 16, s, each));
  ok(cuFuncSetBlockShape(kernel, 32, 1, 1));
  ok(cuFuncSetSharedSize(kernel, 16));
  ok(cuParamSetv(kernel, 0, &memory, sizeof memory));
  ok(cuParamSetf(kernel, sizeof memory, 2));
  ok(cuParamSetSize(kernel, size));
  ok(cuLaunchGrid(kernel, 4, 2));
  EXPECT_FINDING("invalid-call", cuParamSeti(kernel, 4093, 0));
  packed = {};
  ok(cuCtxSynchronize());

  ASSERT_EQ(launches().size(), 5U);
  for (const Launch& launch : launches()) {
    EXPECT_EQ(launch.shared_bytes, 16U);
    for (const LaunchMatcher& matcher : {IsLaunchOf("scale"), HasGeometry({4, 2}, {32}),
                                         HasArgument(0, memory), HasArgument(1, 2.0F)}) {
      EXPECT_THAT(launch, matcher);
    }
    for (const LaunchMatcher& matcher :
         {IsLaunchOf("apply"), HasGeometry({8}, {32}), HasArgument(1, 2.0), HasArgument(2, 0)}) {
      EXPECT_THAT(launch, Not(matcher));
    }
  }
}

TEST_F(CudaHarness, GraphMatchersSeeNodesEdgesAndIds) {
  cuuint64_t id = 0;
  CUgraph graph = capture(s, [&] {
    CUstreamCaptureStatus status{};
    ok(cuStreamGetCaptureInfo(s, &status, &id, nullptr, nullptr, nullptr, nullptr));
    ok(fill(memory, s));
    follow(t, s);
    ok(scale(memory, s));
    ok(cuMemcpyDtoHAsync(pinned, other_memory, 4, t));
    follow(s, t);
  });
  CUgraph clone = nullptr;
  ok(cuGraphClone(&clone, graph));
  EXPECT_THAT(graph, HasGraphId(id));
  EXPECT_THAT(clone, HasGraphId(testing::Gt(id)));
  CUgraphExec exec = instantiate(graph);
  for (const void* handle : {static_cast<void*>(clone), static_cast<void*>(exec)}) {
    EXPECT_THAT(handle, HasNodes(ElementsAre("memset", "kernel", "memcpy")));
    EXPECT_THAT(handle, HasKernels(ElementsAre("scale")));
    EXPECT_THAT(handle, HasEdges(ElementsAre(Edge{0, 1}, Edge{0, 2})));
  }
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(clone, HasEdges(IsEmpty())), "which has {");
  EXPECT_THROW(graph_of(graph), std::invalid_argument);
  EXPECT_THROW(graph_of(s), std::invalid_argument);
  ok(cuGraphDestroy(clone));
}

TEST_F(CudaHarness, TheContextStackIsTheCallingThreads) {
  const World inner;
  EXPECT_THAT(context_stack(), ElementsAre(context, inner.context));
  on_thread([] { EXPECT_THAT(context_stack(), IsEmpty()); });
  EXPECT_CONTEXT_STACK_UNCHANGED(cuCtxPushCurrent(context); cuCtxPopCurrent(nullptr));
  EXPECT_NONFATAL_FAILURE(EXPECT_CONTEXT_STACK_UNCHANGED(cuCtxPopCurrent(nullptr)),
                          "after cuCtxPopCurrent");
}

TEST_F(CudaHarness, ASpyAndAFaultGoByTheNameInTheHeader) {
  CUdeviceptr address = 0;
  {
    GPUMOCK_SPY(allocate, cuMemAlloc);
    EXPECT_CALL(allocate, Call(testing::_, 64))
        .WillOnce(testing::Return(CUDA_ERROR_OUT_OF_MEMORY))
        .WillOnce(testing::DoDefault());
    EXPECT_EQ(cuMemAlloc(&address, 64), CUDA_ERROR_OUT_OF_MEMORY);
    ok(cuMemAlloc(&address, 64));
  }
  fail("cuMemFree@1=CUDA_ERROR_ECC_UNCORRECTABLE");
  EXPECT_EQ(cuMemFree(address), CUDA_ERROR_ECC_UNCORRECTABLE);
  ok(cuMemFree(address));
  EXPECT_EQ(call_count("cuMemFree"), 2U);
}

TEST_F(CudaHarness, TheLazyScheduleShowsAMissingWait) {
  ok(fill(memory, s, 5));
  ok(cuMemcpyDtoHAsync(pinned, memory, 4, s));
  EXPECT_EQ(*pinned, 0U);
  EXPECT_EQ(cuStreamQuery(s), CUDA_ERROR_NOT_READY);
  ok(cuStreamSynchronize(t));
  EXPECT_EQ(*pinned, 0U);
  ok(cuStreamSynchronize(s));
  EXPECT_EQ(*pinned, 5U);
}

TEST_F(CudaHarness, PollingAndHostFunctionsMakeProgressUnderTheLazySchedule) {
  ok(cuEventRecord(event, s));
  while (cuEventQuery(event) == CUDA_ERROR_NOT_READY) continue;
  std::atomic<bool> ran = false;
  ok(fill(at(pinned), t, 5));
  ok(cuLaunchHostFunc(
      t, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &ran));
  while (!ran) continue;
  EXPECT_EQ(*pinned, 5U);
}

TEST_F(CudaHarness, AContextThatIsIdleHasReachedItsOwnEvent) {
  ok(fill(memory, non_blocking));
  ok(cuCtxRecordEvent(context, event));
  ok(cuCtxSynchronize());
  ok(cuEventQuery(event));
}

TEST_F(CudaHarness, TheManualScheduleRunsOneCommandAStep) {
  set_option("schedule", "manual");
  ok(fill(at(pinned), s, 1));
  ok(fill(at(pinned), s, 2));
  EXPECT_TRUE(step());
  EXPECT_EQ(*pinned, 1U);
  EXPECT_EQ(run_pending(), 1U);
  EXPECT_EQ(*pinned, 2U);
}

}  // namespace gpumock::cuda_tests::harness
