// The parameters of each type of node, in a graph and in its instance.
#include <bit>

#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

class HipGraphNodes : public FakeTest, protected World {
 protected:
  void SetUp() override {
    ok(hipGraphCreate(&graph, 0));
    const Floats values{1, 2, 3};
    ok(hipMemcpy(memory, values.data(), 12, hipMemcpyHostToDevice));
    *pinned = 0;
  }
  void TearDown() override {
    if (exec) ok(hipGraphExecDestroy(exec));
    if (graph) ok(hipGraphDestroy(graph));
  }

  // The graph is instantiated by the first launch.
  Floats launch_and_read(const float* result) {
    if (!exec) exec = instantiate(graph);
    ok(hipGraphLaunch(exec, stream));
    ok(hipStreamSynchronize(stream));
    return read(result);
  }

  hipGraph_t graph = nullptr;
  hipGraphExec_t exec = nullptr;
  hipGraphNode_t node = nullptr;
};

TEST_F(HipGraphNodes, AKernelNodeCopiesItsArguments) {
  NEEDS_CODE_OBJECTS();
  float factor = 2;
  void* arguments[] = {&memory, &factor};
  hipKernelNodeParams parameters{{1}, nullptr, function("scale"), {1}, arguments, 0};
  ok(hipGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  factor = 5;
  parameters.blockDim.x = 2;
  ok(hipGraphKernelNodeSetParams(node, &parameters));
  factor = 7;
  parameters.func = nullptr;
  refused(hipErrorInvalidValue, hipGraphKernelNodeSetParams(node, &parameters));
  launch_and_read(memory);
  EXPECT_EQ(read(memory, 3), (Floats{5, 10, 3}));

  unsigned enabled = 0;
  ok(call_newer("hipGraphNodeGetEnabled", exec, node, &enabled));
  EXPECT_EQ(enabled, 1U);
  ok(call_newer("hipGraphNodeSetEnabled", exec, node, 0U));
  ok(call_newer("hipGraphNodeGetEnabled", exec, node, &enabled));
  EXPECT_EQ(enabled, 0U);
  EXPECT_EQ(launch_and_read(memory), Floats{5});
}

TEST_F(HipGraphNodes, ACopyNodeChangesApartFromItsInstance) {
  hipMemcpy3DParms parameters{.srcPtr = {memory, 12, 12, 1},
                              .dstPtr = {pinned, 4, 4, 1},
                              .extent = {4, 1, 1},
                              .kind = hipMemcpyDeviceToHost};
  ok(hipGraphAddMemcpyNode(&node, graph, nullptr, 0, &parameters));
  parameters.srcPos.x = 4;
  ok(hipGraphMemcpyNodeSetParams(node, &parameters));
  EXPECT_EQ(launch_and_read(pinned), Floats{2});
  parameters.srcPos.x = 8;
  ok(hipGraphExecMemcpyNodeSetParams(exec, node, &parameters));
  EXPECT_EQ(launch_and_read(pinned), Floats{3});
  ok(hipGraphMemcpyNodeGetParams(node, &parameters));
  EXPECT_EQ(parameters.srcPos.x, 4U);

  ok(hipGraphExecMemcpyNodeSetParams1D(exec, node, pinned, memory, 4, hipMemcpyDeviceToHost));
  ok(hipGraphMemcpyNodeSetParams1D(node, other_memory, memory, 8, hipMemcpyDeviceToDevice));
  EXPECT_EQ(launch_and_read(pinned), Floats{1});
  ok(hipGraphMemcpyNodeGetParams(node, &parameters));
  EXPECT_EQ(parameters.dstPtr.ptr, other_memory);
  EXPECT_EQ(parameters.extent.width, 8U);
}

TEST_F(HipGraphNodes, AFillNodeChangesInItsInstanceAlone) {
  hipMemsetParams parameters{memory, 4, 1, 0, std::bit_cast<unsigned>(4.0F), 1};
  ok(hipGraphAddMemsetNode(&node, graph, nullptr, 0, &parameters));
  EXPECT_EQ(launch_and_read(memory), Floats{4});
  parameters.value = std::bit_cast<unsigned>(5.0F);
  ok(hipGraphExecMemsetNodeSetParams(exec, node, &parameters));
  ok(call_newer("hipGraphUpload", exec, stream));
  EXPECT_EQ(read(memory), Floats{4});
  EXPECT_EQ(launch_and_read(memory), Floats{5});
  ok(hipGraphMemsetNodeGetParams(node, &parameters));
  EXPECT_EQ(std::bit_cast<float>(parameters.value), 4);

  hipGraphNode_t later = nullptr;
  ok(hipGraphAddMemsetNode(&later, graph, nullptr, 0, &parameters));
  refused(hipErrorInvalidValue, hipGraphExecMemsetNodeSetParams(exec, later, &parameters));
}

TEST_F(HipGraphNodes, AHostNodeCallsTheFunctionLastSet) {
  const hipHostNodeParams add_one{[](void* value) { *static_cast<float*>(value) += 1; }, pinned};
  const hipHostNodeParams add_ten{[](void* value) { *static_cast<float*>(value) += 10; }, pinned};
  ok(hipGraphAddHostNode(&node, graph, nullptr, 0, &add_one));
  ok(hipGraphHostNodeSetParams(node, &add_ten));
  EXPECT_EQ(launch_and_read(pinned), Floats{10});
  ok(hipGraphExecHostNodeSetParams(exec, node, &add_one));
  EXPECT_EQ(launch_and_read(pinned), Floats{11});
  hipHostNodeParams kept{};
  ok(hipGraphHostNodeGetParams(node, &kept));
  EXPECT_TRUE(kept.fn == add_ten.fn && kept.userData == pinned);
}

// An ordering that the nodes failed to make would be reported as a race.
TEST_F(HipGraphNodes, EventNodesOrderTheGraphWithAnotherStream) {
  hipEvent_t first = nullptr, second = nullptr, kept = nullptr;
  ok(hipEventCreate(&first));
  ok(hipEventCreate(&second));
  hipGraphNode_t wait = nullptr, record = nullptr;
  ok(hipGraphAddEventWaitNode(&wait, graph, nullptr, 0, event));
  ok(hipGraphAddMemcpyNode1D(&node, graph, &wait, 1, pinned, memory, 4, hipMemcpyDeviceToHost));
  ok(hipGraphAddEventRecordNode(&record, graph, &node, 1, event));
  ok(hipGraphEventWaitNodeSetEvent(wait, first));
  ok(hipGraphEventRecordNodeSetEvent(record, second));
  ok(hipGraphEventWaitNodeGetEvent(wait, &kept));
  EXPECT_EQ(kept, first);
  ok(hipGraphEventRecordNodeGetEvent(record, &kept));
  EXPECT_EQ(kept, second);
  refused(hipErrorInvalidValue, hipGraphEventRecordNodeGetEvent(wait, &kept));

  exec = instantiate(graph);
  const auto relay = [&](float value, hipEvent_t filled, hipEvent_t copied) {
    ok(fill(memory, non_blocking, value));
    ok(hipEventRecord(filled, non_blocking));
    ok(hipGraphLaunch(exec, stream));
    ok(hipEventSynchronize(copied));
    return *pinned;
  };
  EXPECT_EQ(relay(8, first, second), 8);
  ok(hipGraphExecEventWaitNodeSetEvent(exec, wait, second));
  ok(hipGraphExecEventRecordNodeSetEvent(exec, record, first));
  EXPECT_EQ(relay(9, second, first), 9);
  ok(hipStreamSynchronize(stream));
  ok(hipEventDestroy(first));
  ok(hipEventDestroy(second));
}

TEST_F(HipGraphNodes, AChildGraphIsReplacedOnlyByOneOfItsShape) {
  hipGraph_t child = capture(stream, [&] { ok(fill(memory, stream, 4)); });
  hipGraph_t alike = capture(stream, [&] { ok(fill(memory, stream, 5)); });
  hipGraph_t embedded = nullptr;
  ok(hipGraphAddChildGraphNode(&node, graph, nullptr, 0, child));
  ok(hipGraphChildGraphNodeGetGraph(node, &embedded));
  EXPECT_NE(embedded, child);
  EXPECT_EQ(graph_of(embedded).nodes, Strings{"memset"});
  EXPECT_EQ(launch_and_read(memory), Floats{4});
  ok(hipGraphExecChildGraphNodeSetParams(exec, node, alike));
  hipGraphNode_t extra = nullptr;
  ok(hipGraphAddEmptyNode(&extra, child, nullptr, 0));
  refused(hipErrorInvalidValue, hipGraphExecChildGraphNodeSetParams(exec, node, child));
  EXPECT_EQ(launch_and_read(memory), Floats{5});
  ok(hipGraphDestroy(child));
  ok(hipGraphDestroy(alike));
}

TEST_F(HipGraphNodes, AnEdgeIsSeenFromBothEnds) {
  hipGraphNode_t next = nullptr, from = nullptr, to = nullptr;
  ok(hipGraphAddEmptyNode(&node, graph, nullptr, 0));
  ok(hipGraphAddEmptyNode(&next, graph, &node, 1));
  size_t count = 0;
  ok(hipGraphGetEdges(graph, nullptr, nullptr, &count));
  ASSERT_EQ(count, 1U);
  ok(hipGraphGetEdges(graph, &from, &to, &count));
  EXPECT_TRUE(from == node && to == next);
  ok(hipGraphNodeGetDependencies(next, &to, &count));
  ok(hipGraphNodeGetDependentNodes(node, &from, &count));
  EXPECT_TRUE(to == node && from == next);
  ok(hipGraphNodeGetDependencies(node, nullptr, &count));
  EXPECT_EQ(count, 0U);
}

TEST_F(HipGraphNodes, ANodeAddedByHandJoinsACapture) {
  hipStreamCaptureStatus status{};
  hipGraph_t captured = capture(stream, [&] {
    ok(fill(memory, stream, 4));
    ok(hipStreamIsCapturing(stream, &status));
    EXPECT_EQ(status, hipStreamCaptureStatusActive);
    unsigned long long id = 0, same_id = 1;
    hipGraph_t growing = nullptr;
    const hipGraphNode_t* last = nullptr;
    size_t count = 0;
    ok(hipStreamGetCaptureInfo(stream, &status, &id));
    ok(hipStreamGetCaptureInfo_v2(stream, &status, &same_id, &growing, &last, &count));
    EXPECT_EQ(id, same_id);
    ok(hipGraphAddMemcpyNode1D(&node, growing, last, count, other_memory, memory, buffer_bytes,
                               hipMemcpyDeviceToDevice));
    ok(hipStreamUpdateCaptureDependencies(stream, &node, 1, hipStreamSetCaptureDependencies));
    ok(copy(pinned, other_memory, stream));
  });
  ok(hipStreamIsCapturing(stream, &status));
  EXPECT_EQ(status, hipStreamCaptureStatusNone);
  EXPECT_EQ(graph_of(captured).edges, (std::vector<Edge>{{0, 1}, {1, 2}}));
  run_once(captured, stream);
  EXPECT_EQ(*pinned, 4);
}

TEST_F(HipGraphNodes, InstantiatingWithParametersWritesTheOutcome) {
  const auto instantiate_with =
      reinterpret_cast<hipError_t (*)(hipGraphExec_t*, hipGraph_t, hipGraphInstantiateParams*)>(
          symbol_of(6, "hipGraphInstantiateWithParams"));
  ok(hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, pinned, memory, 4, hipMemcpyDeviceToHost));
  hipGraphInstantiateParams parameters{.flags = 0x100, .uploadStream = stream};
  refused(hipErrorInvalidValue, instantiate_with(&exec, graph, &parameters));
  EXPECT_EQ(parameters.result_out, 1);
  parameters.flags = hip::v6::upload_flag;
  ok(instantiate_with(&exec, graph, &parameters));
  EXPECT_EQ(parameters.result_out, 0);
  ASSERT_TRUE(exec);
  EXPECT_EQ(launch_and_read(pinned), Floats{1});
}

TEST_F(HipGraphNodes, AStaleGraphDoesNotPassForTheCloneOfItsChild) {
  set_option("handles", "reuse");
  hipGraph_t stale = nullptr, child = nullptr;
  ok(hipGraphCreate(&child, 0));
  ok(hipGraphCreate(&stale, 0));
  ok(hipGraphDestroy(stale));
  hipGraphNode_t added = nullptr;
  gives(hipErrorInvalidValue, "use-after-release",
        hipGraphAddChildGraphNode(&added, stale, nullptr, 0, child));
  ok(hipGraphDestroy(child));
}

}  // namespace gpumock::hip_tests
