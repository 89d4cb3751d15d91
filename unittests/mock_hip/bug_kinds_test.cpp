// Bugs that HIP programs really have, each with its repaired twin, and legal code that looks alike.
#include "unittests/support/bug_kinds.hpp"

#include <gpumock/pool.h>

#include "unittests/mock_hip/support.hpp"
#include "unittests/support/severities.hpp"

namespace gpumock::hip_tests {

using HipBugKind = FakeTest;
using HipLegalCode = FakeTest;
using tests::check_bug_kind;
using tests::check_legal;

void order_after(hipStream_t later, hipStream_t earlier, hipEvent_t event) {
  ok(hipEventRecord(event, earlier));
  ok(hipStreamWaitEvent(later, event, 0));
}

void end_capture_if_open(hipStream_t stream) {
  hipGraph_t graph = nullptr;
  if (hipStreamEndCapture(stream, &graph) == hipSuccess) ok(hipGraphDestroy(graph));
}

TEST_F(HipBugKind, AnEventInALoopIsNeverDestroyed) {
  check_bug_kind({"leak"}, [](bool buggy) {
    for (int i = 0; i < 3; ++i) {
      hipEvent_t event = nullptr;
      ok(hipEventCreate(&event));
      ok(hipEventRecord(event, nullptr));
      if (!buggy) ok(hipEventDestroy(event));
    }
  });
}

TEST_F(HipBugKind, AnEventIsRecordedOnAnotherDevicesStream) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  check_bug_kind({"wrong-context"}, [](bool buggy) {
    World first;
    ok(hipSetDevice(1));
    World second;
    hipEventRecord(buggy ? first.event : second.event, second.stream);
    ok(hipSetDevice(0));
  });
}

TEST_F(HipBugKind, AMemsetOnTheNullStreamRacesWithANonBlockingStream) {
  check_bug_kind({"race"}, [](bool buggy) {
    World world;
    ok(hipMemset(world.memory, 0, buffer_bytes));
    ok(copy(world.pinned, world.memory, buggy ? world.non_blocking : world.stream));
  });
}

TEST_F(HipBugKind, ACopyWithinTheDeviceIsTakenToHaveFinished) {
  check_bug_kind({"race"}, [](bool buggy) {
    World world;
    ok(hipMemcpyDtoD(world.memory, world.other_memory, buffer_bytes));
    if (!buggy) ok(hipStreamSynchronize(nullptr));
    ok(copy(world.pinned, world.memory, world.non_blocking));
  });
}

TEST_F(HipBugKind, AKernelRacesWithItsUpload) {
  NEEDS_CODE_OBJECTS();
  check_bug_kind({"race"}, [](bool buggy) {
    World world;
    ok(copy(world.memory, world.pinned, world.stream));
    if (!buggy) order_after(world.non_blocking, world.stream, world.event);
    ok(world.scale(world.memory, 2, world.non_blocking));
  });
}

TEST_F(HipBugKind, AGraphUsesAFreedWorkspace) {
  for (const char* handles : {"quarantine", "reuse"}) {
    check_bug_kind({"use-after-release"}, [&](bool buggy) {
      set_option("handles", handles);
      World world;
      hipGraph_t graph = capture(world.stream, [&] { ok(fill(world.memory, world.stream)); });
      if (buggy) {
        ok(hipFree(world.memory));
        ok(hipMalloc(&world.memory, buffer_bytes));
      }
      run_once(graph, world.stream);
    });
  }
}

TEST_F(HipBugKind, AKernelIsGivenFreedMemory) {
  NEEDS_CODE_OBJECTS();
  check_bug_kind({"use-after-release"}, [](bool buggy) {
    World world;
    float* values = world.memory;
    if (buggy) ok(hipFree(std::exchange(world.memory, nullptr)));
    ok(world.scale(values, 2, world.stream));
  });
}

TEST_F(HipBugKind, AWrapperDestroysABorrowedStream) {
  check_bug_kind({"double-release", "use-after-release"}, [](bool buggy) {
    hipStream_t stream = nullptr;
    ok(hipStreamCreate(&stream));
    if (buggy) ok(hipStreamDestroy(stream));
    hipStreamSynchronize(stream);
    hipStreamDestroy(stream);
  });
}

TEST_F(HipBugKind, PinnedMemoryIsOverwrittenDuringItsUpload) {
  check_bug_kind({"host-memory-changed"}, [](bool buggy) {
    World world;
    ok(copy(world.memory, world.pinned, world.stream));
    if (!buggy) ok(hipStreamSynchronize(world.stream));
    *world.pinned += 1;
    ok(hipStreamSynchronize(world.stream));
  });
}

TEST_F(HipBugKind, StreamOrderedMemoryIsUsedOutsideItsLifetime) {
  const auto program = [](bool waits_for_allocation, bool free_waits) {
    World world;
    void* scratch = nullptr;
    ok(hipMallocAsync(&scratch, buffer_bytes, world.stream));
    if (waits_for_allocation) order_after(world.non_blocking, world.stream, world.event);
    ok(fill(scratch, world.non_blocking));
    if (free_waits) order_after(world.stream, world.non_blocking, world.event);
    ok(hipFreeAsync(scratch, world.stream));
  };
  check_bug_kind({"race"}, [&](bool buggy) { program(!buggy, true); });
  check_bug_kind({"destroyed-in-use"}, [&](bool buggy) { program(true, !buggy); });
}

TEST_F(HipBugKind, TheCapturingStreamIsSynchronised) {
  check_bug_kind({"capture-violation"}, [](bool buggy) {
    World world;
    ok(hipStreamBeginCapture(world.stream, hipStreamCaptureModeGlobal));
    if (buggy) hipStreamSynchronize(world.stream);
    end_capture_if_open(world.stream);
  });
}

TEST_F(HipBugKind, ALibraryAllocatesInsideItsCallersCapture) {
  check_bug_kind({"capture-violation"}, [](bool buggy) {
    World world;
    void* workspace = nullptr;
    hipStreamCaptureMode mode = buggy ? hipStreamCaptureModeGlobal : hipStreamCaptureModeRelaxed;
    ok(hipStreamBeginCapture(world.stream, hipStreamCaptureModeGlobal));
    ok(hipThreadExchangeStreamCaptureMode(&mode));
    hipMalloc(&workspace, buffer_bytes);
    ok(hipThreadExchangeStreamCaptureMode(&mode));
    end_capture_if_open(world.stream);
    ok(hipFree(workspace));
  });
}

TEST_F(HipBugKind, ACapturesForkNeverJoins) {
  check_bug_kind({"capture-violation"}, [](bool buggy) {
    World world;
    ok(hipStreamBeginCapture(world.stream, hipStreamCaptureModeGlobal));
    order_after(world.non_blocking, world.stream, world.event);
    ok(fill(world.memory, world.non_blocking));
    if (!buggy) order_after(world.stream, world.non_blocking, world.event);
    end_capture_if_open(world.stream);
  });
}

TEST_F(HipLegalCode, StreamsWriteDisjointRanges) {
  check_legal([] {
    World world;
    ok(hipMemsetAsync(world.memory, 1, sizeof(float), world.stream));
    ok(hipMemsetAsync(world.memory + 1, 2, sizeof(float), world.non_blocking));
  });
}

TEST_F(HipLegalCode, TheHostOrdersStreamsByPolling) {
  check_legal([] {
    World world;
    ok(fill(world.memory, world.stream));
    ok(hipEventRecord(world.event, world.stream));
    while (hipEventQuery(world.event) == hipErrorNotReady) continue;
    ok(fill(world.memory, world.non_blocking));
    while (hipStreamQuery(world.non_blocking) == hipErrorNotReady) continue;
    ok(fill(world.memory, world.stream));
  });
}

TEST_F(HipLegalCode, ObjectsEndWithWorkPending) {
  NEEDS_CODE_OBJECTS();
  check_legal([] {
    World world;
    ok(fill(world.memory, world.non_blocking));
    ok(world.scale(world.memory, 2, world.non_blocking));
    ok(copy(world.pinned, world.memory, world.non_blocking));
    ok(hipEventRecord(world.event, world.non_blocking));
    ok(hipEventDestroy(std::exchange(world.event, nullptr)));
    ok(hipModuleUnload(std::exchange(world.module, nullptr)));
    ok(hipStreamDestroy(std::exchange(world.non_blocking, nullptr)));
    ok(hipFree(std::exchange(world.memory, nullptr)));
    EXPECT_EQ(*world.pinned, 2);
  });
}

TEST_F(HipLegalCode, APageableSourceIsReusedAtOnce) {
  check_legal([] {
    World world;
    Floats values(buffer_floats, 1);
    ok(copy(world.memory, values.data(), world.stream));
    values[0] = 2;
    ok(copy(values.data(), world.memory, world.non_blocking));
    EXPECT_EQ(values[0], 1);
  });
}

TEST_F(HipLegalCode, AHostFunctionFillsTheSourceOfALaterUpload) {
  check_legal([] {
    World world;
    ok(launch_host_function(
        world.stream, [](void* value) { *static_cast<float*>(value) = 4; }, world.pinned));
    ok(copy(world.memory, world.pinned, world.stream));
    EXPECT_EQ(read(world.memory), Floats{4});
  });
}

TEST_F(HipBugKind, APoolsBlockIsOverrunOrUsedAfterItIsTakenBack) {
  NEEDS_CODE_OBJECTS();
  for (const bool is_stale : {false, true}) {
    check_bug_kind({is_stale ? "use-after-release" : "out-of-bounds"}, [&](bool buggy) {
      World w;
      gpumock_pool_hand_out(&w, w.memory, buffer_bytes - (buggy && !is_stale ? 4 : 0));
      ok(fill(w.memory, w.stream));
      if (buggy && is_stale) gpumock_pool_take_back(&w, w.memory);
      if (is_stale) ok(w.scale(w.memory, 2, w.stream));
      gpumock_pool_take_back_all(&w);
      gpumock_pool_destroy(&w);
    });
  }
}

TEST_F(HipBugKind, AHostFunctionCallsHip) {
  const auto in_host_function = [](hipHostFn_t function) {
    return tests::verdicts_on([&] {
      World w;
      ok(launch_host_function(w.stream, function, w.non_blocking));
      ok(hipStreamSynchronize(w.stream));
    });
  };
  EXPECT_EQ(
      in_host_function([](void* other) { ok(hipStreamQuery(static_cast<hipStream_t>(other))); }),
      tests::only_failed);
  EXPECT_EQ(in_host_function([](void* /*other*/) { hipGetErrorName(hipSuccess); }), Strings{});
}

}  // namespace gpumock::hip_tests
