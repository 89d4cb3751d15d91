// Bugs that real host code has, each beside its repair and under every schedule.
#include "unittests/support/bug_kinds.hpp"

#include "mock_opencl/command_buffer_api.hpp"
#include "unittests/mock_opencl/findings/scenario.hpp"

namespace gpumock::tests::bug_kinds_test {

using ClBugKind = FakeTest;
constexpr std::size_t size = ClScenario::size;

void check(const std::vector<std::string>& rules, void (*program)(ClScenario&, bool buggy)) {
  check_bug_kind(rules, [program](bool buggy) {
    ClScenario scenario;
    program(scenario, buggy);
  });
}

TEST_F(ClBugKind, EventsThatNobodyReleases) {
  check({"leak"}, [](ClScenario& s, bool buggy) {
    for (int turn = 0; turn < 3; ++turn) {
      cl_event event = nullptr;
      clEnqueueMarker(s.first, &event);
      if (!buggy) clReleaseEvent(event);
    }
  });
}

TEST_F(ClBugKind, AMappingThatIsNeverUnmapped) {
  check({"leak"}, [](ClScenario& s, bool buggy) {
    void* mapped = s.map(s.first, s.buffer, CL_MAP_READ);
    if (!buggy) clEnqueueUnmapMemObject(s.first, s.buffer, mapped, UNLINKED);
  });
}

TEST_F(ClBugKind, AnEventOfAnotherContext) {
  check({"wrong-context"}, [](ClScenario& s, bool buggy) {
    ClScenario other;
    cl_event event = (buggy ? other : s).make_user_event();
    clSetUserEventStatus(event, CL_COMPLETE);
    clEnqueueBarrierWithWaitList(s.first, 1, &event, nullptr);
  });
}

TEST_F(ClBugKind, AFillAndAReadOnTwoQueues) {
  check({"race"}, [](ClScenario& s, bool buggy) {
    cl_event filled = s.fill(s.first, s.buffer);
    s.read(s.second, s.buffer, s.host.data(), buggy ? nullptr : filled);
  });
}

TEST_F(ClBugKind, AFlushIsTakenForAFinish) {
  check({"race"}, [](ClScenario& s, bool buggy) {
    s.write(s.first, s.buffer, s.host.data());
    (buggy ? clFlush : clFinish)(s.first);
    s.launch(s.second, s.make_scale(s.buffer));
  });
}

TEST_F(ClBugKind, AMarkerIsTakenForABarrier) {
  check({"race"}, [](ClScenario& s, bool buggy) {
    cl_command_queue unordered = s.make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    s.fill(unordered, s.buffer);
    (buggy ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(unordered, UNLINKED);
    s.read(unordered, s.buffer, s.host.data());
  });
}

TEST_F(ClBugKind, ASubBufferOverlapsItsParent) {
  check({"race"}, [](ClScenario& s, bool buggy) {
    s.fill(s.first, s.make_sub_buffer(s.buffer, {128, 128}), nullptr, {0, 128});
    s.fill(s.second, s.buffer, nullptr, {0, buggy ? 129U : 128U});
  });
}

TEST_F(ClBugKind, AKernelDoesNotWaitForTheUnmap) {
  check({"race"}, [](ClScenario& s, bool buggy) {
    cl_kernel kernel = s.make_scale(s.buffer);
    cl_event unmapped = nullptr;
    clEnqueueUnmapMemObject(s.first, s.buffer, s.map(s.first, s.buffer, CL_MAP_WRITE), 0, nullptr,
                            &unmapped);
    s.keep(unmapped);
    s.launch(s.second, kernel, buggy ? nullptr : unmapped);
  });
}

TEST_F(ClBugKind, TwoReadsIntoOneHostArray) {
  check({"race"}, [](ClScenario& s, bool buggy) {
    cl_event earlier = s.read(s.first, s.buffer, s.host.data());
    s.read(s.second, s.make_buffer(), s.host.data(), buggy ? nullptr : earlier);
  });
}

#define COMMAND_BUFFER(function) fetch<decltype(opencl::function)>(s.platform, #function)

TEST_F(ClBugKind, ACommandBufferLacksASyncPoint) {
  check({"race"}, [](ClScenario& s, bool buggy) {
    cl_command_queue unordered = s.make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    auto* commands = COMMAND_BUFFER(clCreateCommandBufferKHR)(1, &unordered, nullptr, nullptr);
    cl_sync_point_khr filled = 0;
    COMMAND_BUFFER(clCommandFillBufferKHR)
    (commands, nullptr, nullptr, s.buffer, "x", 1, 0, size, 0, nullptr, &filled, nullptr);
    COMMAND_BUFFER(clCommandCopyBufferKHR)
    (commands, nullptr, nullptr, s.buffer, s.make_buffer(), 0, 0, size, buggy ? 0 : 1,
     buggy ? nullptr : &filled, nullptr, nullptr);
    COMMAND_BUFFER(clFinalizeCommandBufferKHR)(commands);
    COMMAND_BUFFER(clEnqueueCommandBufferKHR)(0, nullptr, commands, UNLINKED);
    COMMAND_BUFFER(clReleaseCommandBufferKHR)(commands);
  });
}

void replay_with_workspace(ClScenario& s, bool buggy) {
  const auto free = EXTENSION_OF(s.platform, clMemBlockingFreeINTEL);
  void* workspace = s.make_device_usm();
  cl_kernel kernel = s.make_scale(nullptr);
  EXTENSION_OF(s.platform, clSetKernelArgMemPointerINTEL)(kernel, 0, workspace);
  auto* commands = COMMAND_BUFFER(clCreateCommandBufferKHR)(1, &s.first, nullptr, nullptr);
  COMMAND_BUFFER(clCommandNDRangeKernelKHR)
  (commands, nullptr, nullptr, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr, nullptr);
  COMMAND_BUFFER(clFinalizeCommandBufferKHR)(commands);
  if (buggy) {
    free(s.context, workspace);
    workspace = s.make_device_usm();
  }
  COMMAND_BUFFER(clEnqueueCommandBufferKHR)(0, nullptr, commands, UNLINKED);
  COMMAND_BUFFER(clReleaseCommandBufferKHR)(commands);
  free(s.context, workspace);
}

#undef COMMAND_BUFFER

TEST_F(ClBugKind, ACommandBufferUsesAFreedWorkspace) {
  check({"use-after-release"}, replay_with_workspace);
}

TEST_F(ClBugKind, TheSameWhenTheAddressWasHandedOutAgain) {
  check({"use-after-release"}, [](ClScenario& s, bool buggy) {
    set_option("handles", "reuse");
    replay_with_workspace(s, buggy);
  });
}

TEST_F(ClBugKind, AWaitNeedsAQueueThatWasNeverFlushed) {
  check({"unflushed-wait"}, [](ClScenario& s, bool buggy) {
    cl_event marker = nullptr;
    cl_event barrier = nullptr;
    clEnqueueMarker(s.first, &marker);
    clEnqueueBarrierWithWaitList(s.second, 1, &marker, &barrier);
    s.keep(marker);
    s.keep(barrier);
    if (!buggy) clFlush(s.first);
    EXPECT_EQ(clWaitForEvents(1, &barrier), CL_SUCCESS);
  });
}

TEST_F(ClBugKind, AQueueIsWrappedWithoutARetain) {
  check({"double-release", "use-after-release"}, [](ClScenario& s, bool buggy) {
    cl_command_queue queue = clCreateCommandQueue(s.context, s.device, 0, nullptr);
    if (!buggy) clRetainCommandQueue(queue);
    clReleaseCommandQueue(queue);
    clFlush(queue);
    clReleaseCommandQueue(queue);
  });
}

TEST_F(ClBugKind, AnArgumentIsReleasedBeforeTheLaunch) {
  check({"use-after-release"}, [](ClScenario& s, bool buggy) {
    cl_mem argument = clCreateBuffer(s.context, 0, size, nullptr, nullptr);
    cl_kernel kernel = s.make_scale(argument);
    if (buggy) clReleaseMemObject(argument);
    clEnqueueTask(s.first, kernel, UNLINKED);
    if (!buggy) clReleaseMemObject(argument);
  });
}

TEST_F(ClBugKind, ASourceIsOverwrittenInFlight) {
  check({"host-memory-changed"}, [](ClScenario& s, bool buggy) {
    s.write(s.first, s.buffer, s.host.data());
    if (!buggy) clFinish(s.first);
    s.host[7] = 1;
  });
}

TEST_F(ClBugKind, APinnedSourceIsOverwrittenInFlight) {
  check({"host-memory-changed"}, [](ClScenario& s, bool buggy) {
    cl_mem pinned = s.make_buffer(CL_MEM_ALLOC_HOST_PTR);
    auto* bytes = static_cast<char*>(s.map(s.first, pinned, CL_MAP_WRITE));
    s.write(s.first, s.buffer, bytes);
    if (!buggy) clFinish(s.first);
    bytes[7] = 1;
    clEnqueueUnmapMemObject(s.first, pinned, bytes, UNLINKED);
  });
}

TEST_F(ClBugKind, AMappingIsWrittenAfterItsUnmap) {
  check({"use-after-release", "host-memory-changed"}, [](ClScenario& s, bool buggy) {
    auto* bytes = static_cast<char*>(s.map(s.first, s.buffer, CL_MAP_WRITE));
    if (!buggy) bytes[7] = 1;
    clEnqueueUnmapMemObject(s.first, s.buffer, bytes, UNLINKED);
    if (buggy) bytes[7] = 1;
  });
}

TEST_F(ClBugKind, SvmIsFreedWhileItsUnmapIsQueued) {
  check({"destroyed-in-use"}, [](ClScenario& s, bool buggy) {
    void* svm = clSVMAlloc(s.context, 0, size, 0);
    clEnqueueSVMMap(s.first, CL_TRUE, CL_MAP_WRITE, svm, size, UNLINKED);
    clEnqueueSVMUnmap(s.first, svm, UNLINKED);
    if (!buggy) clFinish(s.first);
    clSVMFree(s.context, svm);
  });
}

TEST_F(ClBugKind, SvmIsFreedUnderItsBuffer) {
  check({"destroyed-in-use"}, [](ClScenario& s, bool buggy) {
    void* svm = clSVMAlloc(s.context, 0, size, 0);
    cl_mem over = clCreateBuffer(s.context, CL_MEM_USE_HOST_PTR, size, svm, nullptr);
    if (buggy) clSVMFree(s.context, svm);
    clReleaseMemObject(over);
    if (!buggy) clSVMFree(s.context, svm);
  });
}

TEST_F(ClBugKind, SvmIsFreedOnAnotherQueueThanItsUser) {
  check({"destroyed-in-use"}, [](ClScenario& s, bool buggy) {
    void* svm = clSVMAlloc(s.context, 0, size, 0);
    clEnqueueSVMMemFill(s.first, svm, "x", 1, size, UNLINKED);
    clEnqueueSVMFree(buggy ? s.second : s.first, 1, &svm, nullptr, nullptr, UNLINKED);
  });
}

TEST_F(ClBugKind, SvmIsUsedAfterItsQueuedFree) {
  check({"use-after-release"}, [](ClScenario& s, bool buggy) {
    void* svm = clSVMAlloc(s.context, 0, size, 0);
    if (buggy) clEnqueueSVMFree(s.first, 1, &svm, nullptr, nullptr, UNLINKED);
    clEnqueueSVMMemFill(s.first, svm, "x", 1, size, UNLINKED);
    if (!buggy) clEnqueueSVMFree(s.first, 1, &svm, nullptr, nullptr, UNLINKED);
  });
}

TEST_F(ClBugKind, UsmIsFreedByTheCallThatDoesNotWait) {
  check({"destroyed-in-use"}, [](ClScenario& s, bool buggy) {
    void* usm = s.make_device_usm();
    EXTENSION_OF(s.platform, clEnqueueMemsetINTEL)(s.first, usm, 1, size, UNLINKED);
    (buggy ? EXTENSION_OF(s.platform, clMemFreeINTEL)
           : EXTENSION_OF(s.platform, clMemBlockingFreeINTEL))(s.context, usm);
  });
}

// In the order of a blocking read, clFinish, clWaitForEvents and a blocking free.
TEST_F(ClBugKind, EachWaitForAUserEventThatNobodySets) {
  static int way;
  for (way = 0; way < 4; ++way) {
    check({"deadlock"}, [](ClScenario& s, bool buggy) {
      set_option("deadlock-ms", "20");
      void* usm = s.make_device_usm();
      cl_event gate = s.make_user_event();
      EXTENSION_OF(s.platform, clEnqueueMemsetINTEL)(s.first, usm, 1, size, 1, &gate, nullptr);
      const auto free = EXTENSION_OF(s.platform, clMemBlockingFreeINTEL);
      if (!buggy) clSetUserEventStatus(gate, CL_COMPLETE);
      const cl_int code =
          way == 0   ? clEnqueueReadBuffer(s.first, s.buffer, CL_TRUE, 0, 1, &s.host, UNLINKED)
          : way == 1 ? clFinish(s.first)
          : way == 2 ? clWaitForEvents(1, &gate)
                     : free(s.context, usm);
      EXPECT_EQ(code, buggy ? CL_OUT_OF_RESOURCES : CL_SUCCESS) << way;
      if (buggy) clSetUserEventStatus(gate, CL_COMPLETE);
      if (buggy || way != 3) free(s.context, usm);
    });
  }
}

}  // namespace gpumock::tests::bug_kinds_test
