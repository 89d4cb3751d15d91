// Bugs that CUDA programs really have, each with its repair, under every schedule.
#include "unittests/support/bug_kinds.hpp"

#include <gtest/gtest-spi.h>

#include "unittests/mock_cuda/findings/support.hpp"

namespace gpumock::cuda_tests::bug_kinds {

// Leaks

void event_in_a_loop(World& w, bool buggy) {
  for (int i = 0; i < 5; ++i) {
    CUevent event = new_event();
    ok(cuEventRecord(event, w.s));
    if (!buggy) ok(cuEventDestroy(event));
  }
}

// Contexts

void event_of_another_context(World& w, bool buggy) {
  const World other;
  cuEventRecord(buggy ? w.event : other.event, other.s);
}

void launch_with_no_context(World& w, bool buggy) {
  on_thread([&] {
    if (!buggy) ok(cuCtxSetCurrent(w.context));
    EXPECT_EQ(w.scale(w.memory, nullptr), buggy ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS);
  });
}

void context_destroyed_by_another_thread(World& w, bool buggy) {
  CUcontext shared = nullptr;
  ok(cuCtxCreate(&shared, nullptr, 0, 0));
  on_thread([&] { ok(cuCtxDestroy(shared)); });
  if (!buggy) ok(cuCtxSetCurrent(w.context));
  EXPECT_EQ(cuCtxSynchronize(), buggy ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_SUCCESS);
  ok(cuCtxPopCurrent(nullptr));
}

// Ordering

void memset_then_non_blocking_copy(World& w, bool buggy) {
  ok(cuMemsetD8(w.memory, 1, buffer_bytes));
  ok(cuMemcpyDtoHAsync(w.pinned, w.memory, 4, buggy ? w.non_blocking : w.s));
}

void pageable_upload_then_non_blocking_read(World& w, bool buggy) {
  const unsigned pageable = 5;
  ok(cuMemcpyHtoD(w.memory, buggy ? &pageable : w.pinned, 4));
  ok(cuMemcpyDtoDAsync(w.other_memory, w.memory, 4, w.non_blocking));
}

void two_streams_write(World& w, bool buggy) {
  ok(fill(w.memory, w.s));
  if (!buggy) follow(w.t, w.s);
  ok(fill(w.memory, w.t));
}

void event_recorded_too_early(World& w, bool buggy) {
  ok(cuEventRecord(w.event, w.s));
  ok(fill(w.memory, w.s));
  if (!buggy) ok(cuEventRecord(w.event, w.s));
  ok(cuStreamWaitEvent(w.t, w.event, 0));
  ok(fill(w.memory, w.t));
}

void per_thread_streams(World& w, bool buggy) {
  CUstream stream = buggy ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  on_thread([&] {
    ok(cuCtxSetCurrent(w.context));
    ok(fill(w.memory, stream));
  });
  ok(fill(w.memory, stream));
}

void stand_in_reads_a_download(World& w, bool buggy) {
  stand_in("scale", [](const Launch&, std::span<float> values, float) { values[0] = 1; });
  ok(w.scale(w.memory, w.s));
  ok(cuMemcpyDtoHAsync(w.pinned, w.memory, buffer_bytes, buggy ? w.t : w.s));
}

void graph_branches_write(World& w, bool buggy) {
  launch_once(capture(w.s,
                      [&] {
                        follow(w.t, w.s);
                        ok(fill(w.memory, w.s));
                        ok(fill(w.memory + (buggy ? 0 : 4), w.t));
                        follow(w.s, w.t);
                      }),
              w.s);
}

void use_before_ordered_allocation(World& w, bool buggy) {
  CUdeviceptr address = 0;
  ok(cuMemAllocAsync(&address, 64, w.s));
  if (!buggy) follow(w.t, w.s);
  ok(fill(address, w.t));
  ok(cuMemFreeAsync(address, w.t));
}

void value_never_written(World& w, bool buggy) {
  ok(cuStreamWaitValue32(w.s, w.memory, 1, CU_STREAM_WAIT_VALUE_EQ));
  ok(cuStreamWriteValue32(buggy ? w.s : w.t, w.memory, 1, 0));
  EXPECT_EQ(cuStreamSynchronize(w.s), buggy ? CUDA_ERROR_LAUNCH_TIMEOUT : CUDA_SUCCESS);
}

// Graphs and ownership

void workspace_freed_before_launch(World& w, bool buggy) {
  const CUdeviceptr workspace = new_memory();
  CUgraphExec exec = instantiate(capture(w.s, [&] { ok(w.scale(workspace, w.s)); }));
  if (buggy) ok(cuMemFree(workspace));
  ok(cuGraphLaunch(exec, w.s));
  if (!buggy) ok(cuMemFree(workspace));
  ok(cuGraphExecDestroy(exec));
}

void workspace_address_reused(World& w, bool buggy) {
  set_option("handles", "reuse");
  const CUdeviceptr workspace = new_memory();
  CUgraphExec exec = instantiate(capture(w.s, [&] { ok(w.scale(workspace, w.s)); }));
  if (!buggy) ok(cuGraphLaunch(exec, w.s));
  ok(cuMemFree(workspace));
  ASSERT_EQ(new_memory(), workspace);
  if (buggy) ok(cuGraphLaunch(exec, w.s));
  ok(cuMemFree(workspace));
  ok(cuGraphExecDestroy(exec));
}

void borrowed_stream_destroyed(World& /*w*/, bool buggy) {
  CUstream stream = new_stream();
  if (buggy) ok(cuStreamDestroy(stream));
  cuStreamDestroy(stream);
}

void argument_freed_before_launch(World& w, bool buggy) {
  if (buggy) ok(cuMemFree(w.memory));
  ok(w.scale(w.memory, w.s));
  if (!buggy) ok(cuMemFree(w.memory));
}

void lookup_without_a_name(World& /*w*/, bool buggy) {
  void* address = nullptr;
  EXPECT_EQ(cuGetProcAddress(buggy ? nullptr : "cuInit", &address, 12000, 0, nullptr),
            buggy ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS);
}

// In flight

void pinned_source_overwritten(World& w, bool buggy) {
  ok(cuMemcpyHtoDAsync(w.memory, w.pinned, 4, w.s));
  if (!buggy) ok(cuStreamSynchronize(w.s));
  *w.pinned = 5;
  ok(cuStreamSynchronize(w.s));
}

void ordered_free_on_another_stream(World& w, bool buggy) {
  CUdeviceptr address = 0;
  ok(cuMemAllocAsync(&address, 64, w.s));
  ok(w.scale(address, w.s));
  if (!buggy) follow(w.t, w.s);
  ok(cuMemFreeAsync(address, w.t));
}

void pool_memory_freed_at_once(World& w, bool buggy) {
  CUdeviceptr address = 0;
  ok(cuMemAllocAsync(&address, 64, w.s));
  ok(fill(address, w.s));
  if (!buggy) ok(cuStreamSynchronize(w.s));
  ok(cuMemFree(address));
}

void graph_frees_on_another_branch(World& w, bool buggy) {
  CUgraphExec exec = instantiate(capture(w.s, [&] {
    CUdeviceptr address = 0;
    ok(cuMemAllocAsync(&address, 64, w.s));
    follow(w.t, w.s);
    ok(fill(address, w.t));
    if (!buggy) follow(w.s, w.t);
    ok(cuMemFreeAsync(address, w.s));
    follow(w.s, w.t);
  }));
  ok(cuGraphLaunch(exec, w.s));
  if (!buggy) ok(cuGraphLaunch(exec, w.non_blocking));
  ok(cuGraphExecDestroy(exec));
}

void copy_past_the_end(World& w, bool buggy) {
  cuMemcpyDtoD(w.memory + (buggy ? 1 : 0), w.other_memory, buffer_bytes);
}

// Capture

void end_capture(CUstream stream, CUresult expected) {
  CUgraph graph = nullptr;
  EXPECT_EQ(cuStreamEndCapture(stream, &graph), expected);
  if (graph) ok(cuGraphDestroy(graph));
}

void synchronize_while_capturing(World& w, bool buggy) {
  ok(cuStreamBeginCapture(w.s, global));
  if (buggy) cuStreamSynchronize(w.s);
  fill(w.memory, w.s);
  end_capture(w.s, buggy ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS);
}

void allocate_in_the_callers_capture(World& w, bool buggy) {
  ok(cuStreamBeginCapture(w.s, global));
  CUstreamCaptureMode mode = buggy ? global : CU_STREAM_CAPTURE_MODE_RELAXED;
  CUdeviceptr address = 0;
  ok(cuThreadExchangeStreamCaptureMode(&mode));
  cuMemAlloc(&address, 64);
  ok(cuThreadExchangeStreamCaptureMode(&mode));
  end_capture(w.s, buggy ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS);
  ok(cuMemFree(address));
}

void fork_never_joined(World& w, bool buggy) {
  ok(cuStreamBeginCapture(w.s, global));
  follow(w.t, w.s);
  ok(fill(w.memory, w.t));
  if (!buggy) follow(w.s, w.t);
  end_capture(w.s, buggy ? CUDA_ERROR_STREAM_CAPTURE_UNJOINED : CUDA_SUCCESS);
}

struct Row {
  const char* name;
  void (*program)(World&, bool buggy);
  const char* rule;
  const char* message;
};
#define ROW(program, ...) \
  { #program, program, __VA_ARGS__ }
const Row rows[] = {
    ROW(event_in_a_loop, "leak", "5 objects leaked"),
    ROW(event_of_another_context, "wrong-context", "CUevent"),
    ROW(launch_with_no_context, "invalid-call", "no context is current"),
    ROW(context_destroyed_by_another_thread, "use-after-release", "the current context"),
    ROW(memset_then_non_blocking_copy, "race", "bytes 0 to 3"),
    ROW(pageable_upload_then_non_blocking_read, "race", "legacy default stream"),
    ROW(two_streams_write, "race", "waits for no event"),
    ROW(event_recorded_too_early, "race", "bytes 0 to 3"),
    ROW(per_thread_streams, "race", "bytes 0 to 3"),
    ROW(stand_in_reads_a_download, "race", "kernel \"scale\""),
    ROW(graph_branches_write, "race", "no edge"),
    ROW(use_before_ordered_allocation, "race", "after its allocation"),
    ROW(value_never_written, "deadlock", "CUstream"),
    ROW(workspace_freed_before_launch, "use-after-release", "node 0 (kernel \"scale\")"),
    ROW(workspace_address_reused, "use-after-release", "node 0 (kernel \"scale\")"),
    ROW(borrowed_stream_destroyed, "double-release", "CUstream"),
    ROW(argument_freed_before_launch, "use-after-release", "argument 0 of kernel \"scale\""),
    ROW(lookup_without_a_name, "invalid-call", "symbol"),
    ROW(pinned_source_overwritten, "host-memory-changed", ""),
    ROW(ordered_free_on_another_stream, "destroyed-in-use", "kernel \"scale\""),
    ROW(pool_memory_freed_at_once, "destroyed-in-use", "stream-ordered memory"),
    ROW(graph_frees_on_another_branch, "destroyed-in-use", "graph memory"),
    ROW(copy_past_the_end, "out-of-bounds", "device memory"),
    ROW(synchronize_while_capturing, "capture-violation",
        "is not allowed on a stream that is capturing"),
    ROW(allocate_in_the_callers_capture, "capture-violation", "relaxed"),
    ROW(fork_never_joined, "capture-violation", "never joined"),
};
#undef ROW

class CudaBugKinds : public FakeTest, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(, CudaBugKinds, testing::Range(0, static_cast<int>(std::size(rows))),
                         [](const auto& row) { return std::string(rows[row.param].name); });

TEST_P(CudaBugKinds, IsNamedAndItsRepairIsNot) {
  const Row& row = rows[GetParam()];
  tests::check_bug_kind({row.rule}, [&](bool buggy) {
    World world;
    row.program(world, buggy);
    cuCtxSynchronize();
    // Before the context takes the leaks with it.
    gpumock_check_leaks();
    if (buggy) {
      EXPECT_THAT(findings(), ElementsAre(IsFinding(row.rule, HasSubstr(row.message))));
    }
  });
}

// A fixture, run by hand inside a test.
class SwitchesContext : public gpumock::Test, World {
 public:
  void run(bool buggy) {
    SetUp();
    fail("cuCtxCreate");
    CUcontext next = nullptr;
    ok(cuCtxPopCurrent(nullptr));
    if (cuCtxCreate(&next, nullptr, 0, 0) != CUDA_SUCCESS && !buggy) ok(cuCtxPushCurrent(context));
    TearDown();
  }
  void TestBody() override {}
};

TEST(CudaFixture, FailsATestThatLeavesAContextPopped) {
  GPUMOCK_NEEDS_FAKE();
  EXPECT_NONFATAL_FAILURE(SwitchesContext().run(true), "popped or replaced, and never put back");
  SwitchesContext().run(false);
}

}  // namespace gpumock::cuda_tests::bug_kinds
