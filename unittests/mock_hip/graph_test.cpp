// Capture and graphs.
#include <bit>

#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

class HipGraph : public FakeTest, protected World {
 protected:
  hipError_t end_capture() {
    hipGraph_t graph = nullptr;
    const hipError_t code = hipStreamEndCapture(stream, &graph);
    if (graph) ok(hipGraphDestroy(graph));
    return code;
  }

  hipError_t capture_into(hipGraph_t graph, const hipGraphNode_t* after, size_t count) {
    using Begin = hipError_t (*)(hipStream_t, hipGraph_t, const hipGraphNode_t*, const void*,
                                 size_t, hipStreamCaptureMode);
    return reinterpret_cast<Begin>(symbol_of(6, "hipStreamBeginCaptureToGraph"))(
        stream, graph, after, nullptr, count, hipStreamCaptureModeGlobal);
  }
};

TEST_F(HipGraph, ACaptureForksJoinsAndReplays) {
  NEEDS_CODE_OBJECTS();
  function("scale");
  ok(fill(memory, stream));
  hipGraph_t graph = capture(stream, [&] {
    ok(scale(memory, 2, stream));
    ok(hipEventRecord(event, stream));
    ok(hipStreamWaitEvent(non_blocking, event, 0));
    ok(copy(other_memory, memory, non_blocking));
    ok(hipEventRecord(event, non_blocking));
    ok(hipStreamWaitEvent(stream, event, 0));
    ok(copy(pinned, other_memory, stream));
  });
  EXPECT_EQ(graph_of(graph).nodes, (Strings{"kernel", "memcpy", "memcpy"}));
  EXPECT_EQ(graph_of(graph).edges, (std::vector<Edge>{{0, 1}, {0, 2}, {1, 2}}));
  ok(hipEventQuery(event));

  hipGraphExec_t exec = instantiate(graph);
  ok(hipGraphLaunch(exec, stream));
  hipKernelNodeParams parameters{};
  ok(hipGraphKernelNodeGetParams(nodes_of(graph).at(0), &parameters));
  float factor = 10;
  void* arguments[] = {parameters.kernelParams[0], &factor};
  parameters.kernelParams = arguments;
  ok(hipGraphExecKernelNodeSetParams(exec, nodes_of(graph).at(0), &parameters));
  ok(hipGraphLaunch(exec, stream));
  ok(call_newer("hipGraphNodeSetEnabled", exec, nodes_of(graph).at(0), 0U));
  ok(hipGraphLaunch(exec, stream));
  ok(hipGraphExecDestroy(exec));
  run_once(graph, stream);
  EXPECT_EQ(*pinned, 40);
}

TEST_F(HipGraph, IsBuiltAndEditedByHand) {
  hipGraph_t graph = nullptr, clone = nullptr;
  hipGraphNode_t set = nullptr, download = nullptr, host = nullptr, child = nullptr;
  const hipMemsetParams threes{memory, 4, 1, 0, std::bit_cast<unsigned>(3.0F), buffer_floats};
  const hipHostNodeParams increment{[](void* value) { *static_cast<float*>(value) += 1; }, pinned};
  ok(hipGraphCreate(&graph, 0));
  ok(hipGraphAddMemcpyNode1D(&download, graph, nullptr, 0, pinned, memory, 4, hipMemcpyDefault));
  ok(hipGraphAddMemsetNode(&set, graph, nullptr, 0, &threes));
  ok(hipGraphAddHostNode(&host, graph, &download, 1, &increment));
  ok(hipGraphAddDependencies(graph, &set, &download, 1));
  refused(hipErrorInvalidValue, hipGraphAddDependencies(graph, &set, &download, 1));
  refused(hipErrorInvalidValue, hipGraphMemsetNodeSetParams(host, &threes));

  hipGraphExec_t exec = nullptr;
  ok(hipGraphAddDependencies(graph, &host, &set, 1));
  refused(hipErrorInvalidValue, hipGraphInstantiateWithFlags(&exec, graph, 0));
  ok(hipGraphRemoveDependencies(graph, &host, &set, 1));
  hipGraphNode_t roots[2];
  size_t count = 2;
  ok(hipGraphGetRootNodes(graph, roots, &count));
  EXPECT_EQ(count, 1U);
  EXPECT_TRUE(roots[0] == set && !roots[1]);

  ok(hipGraphClone(&clone, graph));
  for (hipGraphNode_t original : {set, download}) {
    ok(hipGraphNodeFindInClone(&child, original, clone));
    ok(hipGraphDestroyNode(child));
  }
  ok(hipGraphAddChildGraphNode(&child, graph, &host, 1, clone));
  ok(hipGraphDestroy(clone));
  gives(hipErrorIllegalState, "double-release", hipGraphDestroy(clone));
  run_once(graph, stream);
  EXPECT_EQ(*pinned, 5);
}

TEST_F(HipGraph, AnUpdateTakesAGraphOfTheSameShape) {
  hipGraph_t first = capture(stream, [&] { ok(fill(pinned, stream, 1)); });
  hipGraph_t second = capture(stream, [&] { ok(fill(pinned, stream, 2)); });
  hipGraph_t other = capture(stream, [&] { ok(copy(pinned, memory, stream)); });
  hipGraphExec_t exec = instantiate(first);
  hipGraphNode_t blamed = nullptr;
  hipGraphExecUpdateResult result{};
  gives(hipErrorGraphExecUpdateFailure, "", hipGraphExecUpdate(exec, other, &blamed, &result));
  EXPECT_EQ(result, hipGraphExecUpdateErrorNodeTypeChanged);
  EXPECT_EQ(blamed, nodes_of(other).at(0));
  ok(hipGraphExecUpdate(exec, second, &blamed, &result));
  ok(hipGraphLaunch(exec, stream));
  ok(hipStreamSynchronize(stream));
  EXPECT_EQ(*pinned, 2);
  ok(hipGraphExecDestroy(exec));
  for (hipGraph_t graph : {first, second, other}) ok(hipGraphDestroy(graph));
}

TEST_F(HipGraph, Hip6CapturesIntoTheApplicationsGraphAndLeavesItOnFailure) {
  hipGraph_t graph = capture(stream, [&] { ok(fill(memory, stream, 6)); });
  hipGraph_t ended = nullptr;
  ok(capture_into(graph, nodes_of(graph).data(), 1));
  ok(copy(pinned, memory, stream));
  ok(hipStreamEndCapture(stream, &ended));
  EXPECT_EQ(ended, graph);

  ok(capture_into(graph, nullptr, 0));
  gives(hipErrorStreamCaptureUnsupported, "capture-violation", hipStreamQuery(stream));
  gives(hipErrorStreamCaptureInvalidated, "", end_capture());
  run_once(graph, stream);
  EXPECT_EQ(*pinned, 6);
}

TEST_F(HipGraph, ACapturedAllocationLivesWithinEachLaunch) {
  void* scratch = nullptr;
  hipGraph_t graph = capture(stream, [&] {
    ok(hipMallocAsync(&scratch, buffer_bytes, stream));
    ok(fill(scratch, stream, 7));
    ok(copy(pinned, scratch, stream));
    ok(hipFreeAsync(scratch, stream));
  });
  gives(hipErrorInvalidValue, "use-after-release", fill(scratch, stream));
  run_once(graph, stream);
  EXPECT_EQ(*pinned, 7);
}

TEST_F(HipGraph, ASynchronousCallBreaksEvenARelaxedCapture) {
  ok(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  ok(hipFree(std::exchange(other_memory, nullptr)));
  gives(hipErrorStreamCaptureImplicit, "capture-violation", hipMemset(memory, 0, 4));
  gives(hipErrorStreamCaptureInvalidated, "", fill(memory, stream));
  gives(hipErrorStreamCaptureInvalidated, "", end_capture());
  refused(hipErrorIllegalState, end_capture());
  refused(hipErrorStreamCaptureUnsupported, hipStreamBeginCapture(nullptr, {}));
}

TEST_F(HipGraph, ACaptureToleratesTheNullStreamAndEventsFromOtherStreams) {
  ok(hipEventRecord(event, non_blocking));
  ok(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  ok(fill(memory, nullptr));
  ok(hipStreamWaitEvent(stream, event, 0));
  ok(end_capture());

  ok(hipEventRecord(event, stream));
  ok(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  gives(hipErrorStreamCaptureIsolation, "capture-violation", hipStreamWaitEvent(stream, event, 0));
  gives(hipErrorStreamCaptureInvalidated, "", end_capture());
}

}  // namespace gpumock::hip_tests
