// Bugs that programs of the runtime API really have, each with its repair, under every schedule.
#include "unittests/support/bug_kinds.hpp"

#include "unittests/mock_cuda/runtime/support.hpp"

namespace gpumock::cudart_tests::bug_kinds {

void allocation_in_a_loop(World& /*w*/, bool buggy) {
  for (int i = 0; i < 5; ++i) {
    void* memory = new_memory();
    if (!buggy) ok(cudaFree(memory));
  }
}

void reset_of_the_wrong_device(World& /*w*/, bool buggy) {
  ok(cudaSetDevice(1));
  new_memory();
  on_thread([&] {
    if (!buggy) ok(cudaSetDevice(1));
    ok(cudaDeviceReset());
  });
  ok(cudaSetDevice(0));
}

void event_of_another_device(World& w, bool buggy) {
  cudaStream_t stream = nullptr;
  ok(cudaSetDevice(buggy ? 1 : 0));
  ok(cudaStreamCreate(&stream));
  EXPECT_EQ(cudaEventRecord(w.event, stream), buggy ? cudaErrorInvalidResourceHandle : cudaSuccess);
  ok(cudaStreamDestroy(stream));
}

void driver_launch_on_a_new_thread(World& w, bool buggy) {
  cudaFunction_t function = nullptr;
  ok(cudaGetFuncBySymbol(&function, saxpy_stub()));
  on_thread([&] {
    if (!buggy) ok(cudaFree(nullptr));
    float a = 1;
    void* arguments[] = {&a, &w.x, &w.y};
    EXPECT_EQ(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr),
              buggy ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS);
  });
}

void context_destroyed_by_another_thread(World& /*w*/, bool buggy) {
  CUcontext shared = nullptr;
  cuCtxCreate(&shared, nullptr, 0, 0);
  on_thread([&] { cuCtxDestroy(shared); });
  if (!buggy) ok(cudaSetDevice(0));
  EXPECT_EQ(cudaDeviceSynchronize(), buggy ? cudaErrorDeviceUninitialized : cudaSuccess);
  cuCtxPopCurrent(nullptr);
}

void stream_used_after_a_reset(World& /*w*/, bool buggy) {
  cudaStream_t stream = nullptr;
  ok(cudaSetDevice(1));
  ok(cudaStreamCreate(&stream));
  if (buggy) ok(cudaDeviceReset());
  cudaStreamSynchronize(stream);
  ok(cudaDeviceReset());
  ok(cudaSetDevice(0));
}

void memset_then_non_blocking_copy(World& w, bool buggy) {
  ok(cudaMemset(w.x, 1, buffer_bytes));
  ok(cudaMemcpyAsync(w.pinned, w.x, 4, cudaMemcpyDeviceToHost, buggy ? w.non_blocking : w.s));
}

void pageable_upload_then_non_blocking_read(World& w, bool buggy) {
  const float value = 1;
  ok(cudaMemcpy(w.x, &value, sizeof value, cudaMemcpyHostToDevice));
  if (!buggy) ok(cudaStreamSynchronize(nullptr));
  ok(cudaMemcpyAsync(w.y, w.x, sizeof value, cudaMemcpyDefault, w.non_blocking));
}

void workspace_freed_before_replay(World& w, bool buggy) {
  void* workspace = new_memory();
  void* successor = nullptr;
  capture_and_launch(
      w.s, [&] { ok(saxpy(workspace, w.y, w.s)); },
      [&] {
        if (buggy) ok(cudaFree(std::exchange(workspace, nullptr)));
        successor = new_memory();
      });
  ok(cudaFree(workspace));
  ok(cudaFree(successor));
}

void workspace_address_handed_out_again(World& w, bool buggy) {
  set_option("handles", "reuse");
  workspace_freed_before_replay(w, buggy);
}

void launch_with_freed_memory(World& w, bool buggy) {
  void* memory = new_memory();
  if (buggy) ok(cudaFree(memory));
  saxpy(memory, w.y, w.s);
  if (!buggy) ok(cudaFree(memory));
}

void entry_point_without_a_name(World& /*w*/, bool buggy) {
  void* function = nullptr;
  EXPECT_EQ(cudaGetDriverEntryPointByVersion(buggy ? nullptr : "cuMemAlloc", &function, 13000, 0),
            buggy ? cudaErrorInvalidValue : cudaSuccess);
}

void pinned_source_overwritten(World& w, bool buggy) {
  w.pinned[0] = 1;
  ok(cudaMemcpyAsync(w.x, w.pinned, 4, cudaMemcpyHostToDevice, w.s));
  if (!buggy) ok(cudaStreamSynchronize(w.s));
  w.pinned[0] = 2;
  ok(cudaStreamSynchronize(w.s));
}

void capturing_stream_synchronised(World& w, bool buggy) {
  capture_and_launch(
      w.s, [&] { buggy ? cudaStreamSynchronize(w.s) : saxpy(w.x, w.y, w.s); }, [] {});
}

void allocation_inside_a_capture(World& w, bool buggy) {
  void* memory = nullptr;
  capture_and_launch(
      w.s,
      [&] {
        cudaStreamCaptureMode mode =
            buggy ? cudaStreamCaptureModeGlobal : cudaStreamCaptureModeRelaxed;
        ok(cudaThreadExchangeStreamCaptureMode(&mode));
        cudaMalloc(&memory, 4);
        ok(cudaThreadExchangeStreamCaptureMode(&mode));
      },
      [] {});
  ok(cudaFree(memory));
}

void fork_never_joined(World& w, bool buggy) {
  capture_and_launch(
      w.s,
      [&] {
        ok(cudaEventRecord(w.event, w.s));
        ok(cudaStreamWaitEvent(w.non_blocking, w.event));
        ok(saxpy(w.x, w.y, w.non_blocking));
        ok(cudaEventRecord(w.event, w.non_blocking));
        if (!buggy) ok(cudaStreamWaitEvent(w.s, w.event));
      },
      [] {});
}

struct Row {
  const char* name;
  void (*program)(World&, bool buggy);
  const char* rule;
};

class CudartBugKind : public FakeTest, public testing::WithParamInterface<Row> {};

TEST_P(CudartBugKind, IsFoundAndItsTwinIsNot) {
  IN_OWN_PROCESS();
  tests::check_bug_kind({GetParam().rule}, [](bool buggy) {
    World world;
    GetParam().program(world, buggy);
  });
}

#define ROW(program, rule) \
  Row { #program, program, rule }
const Row rows[] = {
    ROW(allocation_in_a_loop, "leak"),
    ROW(reset_of_the_wrong_device, "leak"),
    ROW(event_of_another_device, "wrong-context"),
    ROW(driver_launch_on_a_new_thread, "invalid-call"),
    ROW(context_destroyed_by_another_thread, "use-after-release"),
    ROW(stream_used_after_a_reset, "use-after-release"),
    ROW(memset_then_non_blocking_copy, "race"),
    ROW(pageable_upload_then_non_blocking_read, "race"),
    ROW(workspace_freed_before_replay, "use-after-release"),
    ROW(workspace_address_handed_out_again, "use-after-release"),
    ROW(launch_with_freed_memory, "use-after-release"),
    ROW(entry_point_without_a_name, "invalid-call"),
    ROW(pinned_source_overwritten, "host-memory-changed"),
    ROW(capturing_stream_synchronised, "capture-violation"),
    ROW(allocation_inside_a_capture, "capture-violation"),
    ROW(fork_never_joined, "capture-violation"),
};
#undef ROW
INSTANTIATE_TEST_SUITE_P(, CudartBugKind, testing::ValuesIn(rows),
                         [](const auto& row) { return std::string(row.param.name); });

}  // namespace gpumock::cudart_tests::bug_kinds
