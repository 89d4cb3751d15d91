// A launch checks again all that a graph's nodes use.
#include <map>
#include <mutex>
#include <thread>

#include "unittests/mock_cuda/findings/support.hpp"

namespace gpumock::cuda_tests::graph_launch {

struct Use {
  const char* node;
  void (*record)(World&, CUdeviceptr workspace);
};

const Use uses[] = {
    {"node 0 (memset)", [](World& w, CUdeviceptr p) { ok(fill(p, w.s)); }},
    {"node 0 (memcpy)",
     [](World& w, CUdeviceptr p) { ok(cuMemcpyDtoDAsync(w.memory, p, 4, w.s)); }},
    {"node 0 (memop)", [](World& w, CUdeviceptr p) { ok(cuStreamWriteValue32(w.s, p, 1, 0)); }},
    {"node 1 (kernel \"scale\")",
     [](World& w, CUdeviceptr p) {
       ok(fill(w.memory, w.s));
       ok(w.scale(p + 16, w.s));
     }},
};

class CudaGraphLaunch : public CudaTest {};

TEST_F(CudaGraphLaunch, NamesTheNodeThatUsesFreedMemory) {
  for (const std::string handles : {"quarantine", "reuse"}) {
    set_option("handles", handles);
    for (const Use& use : uses) {
      SCOPED_TRACE(handles + ", " + use.node);
      const CUdeviceptr workspace = new_memory();
      CUgraphExec exec = instantiate(capture(s, [&] { use.record(*this, workspace); }));
      ok(cuGraphLaunch(exec, s));
      ok(cuMemFree(workspace));
      EXPECT_THAT(findings(), IsEmpty());

      const CUdeviceptr successor = new_memory();
      EXPECT_EQ(successor == workspace, handles == "reuse");
      EXPECT_FINDING(IsFinding("use-after-release", HasSubstr(use.node)),
                     ok(cuGraphLaunch(exec, s)));
      EXPECT_EQ(word_at(successor), 0U);
    }
  }
}

TEST_F(CudaGraphLaunch, LooksIntoChildrenAndAtKernelsAndEvents) {
  CUgraph child = capture(s, [&] {
    ok(scale(memory, s));
    ok(cuEventRecordWithFlags(event, s, CU_EVENT_RECORD_EXTERNAL));
  });
  CUgraph parent = capture(s, [] {});
  CUgraphNode node = nullptr;
  ok(cuGraphAddChildGraphNode(&node, parent, nullptr, 0, child));
  ok(cuGraphDestroy(child));
  CUgraphExec exec = instantiate(parent);
  ok(cuModuleUnload(module));
  ok(cuEventDestroy(event));
  ok(cuGraphLaunch(exec, s));
  EXPECT_THAT(
      take_findings(),
      ElementsAre(IsFinding("use-after-release", HasSubstr("which was unloaded")),
                  IsFinding("use-after-release", HasSubstr("(record) of the child in node 0"))));
}

TEST_F(CudaGraphLaunch, ANodeMayBeChangedAfterItsModuleIsGone) {
  CUgraph graph = capture(s, [&] { ok(scale(memory, s)); });
  CUgraphNode node = nullptr;
  size_t count = 1;
  ok(cuGraphGetNodes(graph, &node, &count));
  ok(cuModuleUnload(module));
  const CUlaunchAttributeValue value{.priority = 0};
  ok(cuGraphKernelNodeSetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value));
  ok(cuGraphDestroy(graph));
}

TEST_F(CudaGraphLaunch, AWordInAStructIsOnlyAWarning) {
  CUdeviceptr view[] = {memory, 1};
  void* arguments[] = {view};
  CUgraphExec exec = instantiate(capture(s, [&] {
    ok(cuLaunchKernel(function("apply"), 1, 1, 1, 1, 1, 1, 0, s, arguments, nullptr));
  }));
  ok(cuMemFree(memory));
  ok(cuGraphLaunch(exec, s));
  ok(cuStreamSynchronize(s));
  const std::vector<Finding> found = take_findings();
  ASSERT_THAT(found, ElementsAre(IsFinding("use-after-release", HasSubstr("seems to point"))));
  EXPECT_EQ(found[0].severity, "warning");
  EXPECT_EQ(launches().size(), 1U);
}

TEST_F(CudaGraphLaunch, AWordInAStructThatTheKernelIgnoresIsNoFinding) {
  set_option("device-code", "run");
  CUdeviceptr view[] = {memory, 1};
  void* arguments[] = {view};
  const auto apply = [&] {
    ok(cuLaunchKernel(function("apply"), 1, 1, 1, 1, 1, 1, 0, s, arguments, nullptr));
  };
  CUgraphExec exec = instantiate(capture(s, apply));
  ok(cuMemFree(memory));
  ok(cuGraphLaunch(exec, s));
  apply();
  ok(cuStreamSynchronize(s));
  EXPECT_THAT(take_findings(), IsEmpty());
  EXPECT_EQ(launches().size(), 2U);
}

TEST_F(CudaGraphLaunch, ANodeThatWasUpdatedOrDisabledNoLongerUsesIt) {
  CUgraph graph = capture(s, [&] { ok(fill(memory, s)); });
  CUgraph replacement = capture(s, [&] { ok(fill(other_memory, s, 2)); });
  CUgraphNode node = nullptr;
  size_t count = 1;
  ok(cuGraphGetNodes(graph, &node, &count));
  CUgraphExec disabled = nullptr;
  ok(cuGraphInstantiate(&disabled, graph, 0));
  ok(cuGraphNodeSetEnabled(disabled, node, 0));
  CUgraphExec updated = instantiate(graph);
  CUgraphExecUpdateResultInfo info{};
  ok(cuGraphExecUpdate(updated, replacement, &info));
  ok(cuGraphDestroy(replacement));
  ok(cuMemFree(memory));
  ok(cuGraphLaunch(disabled, s));
  ok(cuGraphLaunch(updated, s));
  EXPECT_EQ(word_at(other_memory), 2U);
}

TEST_F(CudaGraphLaunch, GraphMemoryLivesFromALaunchUntilItIsFreed) {
  CUdeviceptr result = 0;
  CUgraphExec producer = instantiate(capture(s, [&] { ok(cuMemAllocAsync(&result, 4, s)); }));
  CUgraphExec consumer = instantiate(capture(s, [&] { ok(fill(result, s)); }));
  EXPECT_FINDING("use-after-release", cuGraphLaunch(consumer, s));
  ok(cuGraphLaunch(producer, s));
  ok(cuGraphLaunch(consumer, s));
  ok(cuGraphExecDestroy(consumer));
  ok(cuGraphExecDestroy(producer));
  EXPECT_THAT(take_leaks(), ElementsAre(IsFinding("leak", HasSubstr("graph memory"))));
  ok(cuMemFreeAsync(result, s));
}

TEST_F(CudaGraphLaunch, ManyUnorderedHostNodesShareAFewThreads) {
  struct Calls {
    std::mutex mutex;
    std::map<std::thread::id, int> by_thread;
    int total = 0;
  } seen;
  const auto note = [](void* data) {
    auto& into = *static_cast<Calls*>(data);
    const std::lock_guard lock(into.mutex);
    ++into.by_thread[std::this_thread::get_id()];
    ++into.total;
  };
  const CUDA_HOST_NODE_PARAMS parameters{note, &seen};
  CUgraph graph = nullptr;
  CUgraphNode node = nullptr;
  ok(cuGraphCreate(&graph, 0));
  for (int i = 0; i < 1000; ++i) ok(cuGraphAddHostNode(&node, graph, nullptr, 0, &parameters));
  launch_once(graph, s);
  ok(cuStreamSynchronize(s));
  EXPECT_EQ(seen.total, 1000);
  EXPECT_LE(seen.by_thread.size(), 200U);
}

}  // namespace gpumock::cuda_tests::graph_launch
