// Legal but unusual code, which must get no finding under any schedule.
#include <atomic>
#include <cstring>
#include <thread>

#include "unittests/mock_opencl/findings/scenario.hpp"
#include "unittests/support/bug_kinds.hpp"

namespace gpumock::tests::legal_test {

using ClLegal = FakeTest;
constexpr std::size_t size = ClScenario::size;

void check(void (*program)(ClScenario&)) {
  check_legal([program] {
    ClScenario scenario;
    program(scenario);
  });
}

// After an upload that `wait` has waited for, both its source and its target are free to change.
template <void (*wait)(ClScenario&, cl_event)>
void reuse_after(ClScenario& s) {
  cl_event written = s.write(s.first, s.buffer, s.host.data());
  clFlush(s.first);
  wait(s, written);
  s.host[0] = 1;
  s.fill(s.second, s.buffer);
}

void poll_status(ClScenario& /*s*/, cl_event event) {
  EXPECT_TRUE(eventually([&] { return status_of(event) == CL_COMPLETE; }));
}

void poll_profile(ClScenario& /*s*/, cl_event event) {
  cl_ulong end = 0;
  EXPECT_TRUE(eventually([&] {
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr) ==
           CL_SUCCESS;
  }));
}

template <cl_int status>
void await_callback(ClScenario& /*s*/, cl_event event) {
  std::atomic<bool> called = false;
  clSetEventCallback(
      event, status,
      [](cl_event, cl_int, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &called);
  EXPECT_TRUE(eventually([&] { return called.load(); }));
}

void await_start_of_next(ClScenario& s, cl_event /*event*/) {
  cl_event next = s.fill(s.first, s.make_buffer());
  clFlush(s.first);
  await_callback<CL_RUNNING>(s, next);
}

void block_on_next(ClScenario& s, cl_event /*event*/) {
  char byte = 0;
  clEnqueueReadBuffer(s.first, s.make_buffer(), CL_TRUE, 0, 1, &byte, UNLINKED);
}

void wait_on_another_thread(ClScenario& /*s*/, cl_event event) {
  std::thread([&] { clWaitForEvents(1, &event); }).join();
}

TEST_F(ClLegal, OrderingByPollingTheStatus) { check(reuse_after<poll_status>); }
TEST_F(ClLegal, OrderingByPollingTheProfile) { check(reuse_after<poll_profile>); }
TEST_F(ClLegal, OrderingByACallback) { check(reuse_after<await_callback<CL_COMPLETE>>); }
TEST_F(ClLegal, OrderingByTheStartOfALaterCommand) { check(reuse_after<await_start_of_next>); }
TEST_F(ClLegal, OrderingByALaterBlockingCommand) { check(reuse_after<block_on_next>); }
TEST_F(ClLegal, OrderingByAnotherThread) { check(reuse_after<wait_on_another_thread>); }

TEST_F(ClLegal, OrderingByADestructorCallback) {
  check([](ClScenario& s) {
    cl_mem parent = clCreateBuffer(s.context, 0, size, nullptr, nullptr);
    const cl_buffer_region whole{0, size};
    cl_mem child = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &whole, nullptr);
    std::atomic<bool> destroyed = false;
    clSetMemObjectDestructorCallback(
        parent, [](cl_mem, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; },
        &destroyed);
    s.write(s.first, child, s.host.data());
    clFlush(s.first);
    clReleaseMemObject(child);
    clReleaseMemObject(parent);
    EXPECT_TRUE(eventually([&] { return destroyed.load(); }));
    s.host[0] = 1;
  });
}

TEST_F(ClLegal, OrderingThroughAUserEventThatACallbackSets) {
  check([](ClScenario& s) {
    cl_event relay = s.make_user_event();
    cl_event copied = s.read(s.second, s.buffer, s.host.data(), relay);
    clSetEventCallback(
        s.fill(s.first, s.buffer), CL_COMPLETE,
        [](cl_event, cl_int, void* event) {
          clSetUserEventStatus(static_cast<cl_event>(event), CL_COMPLETE);
        },
        relay);
    clFlush(s.first);
    EXPECT_EQ(clWaitForEvents(1, &copied), CL_SUCCESS);
    EXPECT_EQ(s.host.back(), 'x');
  });
}

TEST_F(ClLegal, DisjointRangesAndSharedReads) {
  check([](ClScenario& s) {
    cl_mem shared = s.make_buffer();
    const std::size_t region[] = {8, size / 16, 1};
    for (const std::size_t column : {0, 8}) {
      const std::size_t origin[] = {column, 0, 0};
      clEnqueueCopyBufferRect(column == 0 ? s.first : s.second, shared, s.buffer, origin, origin,
                              region, 16, 0, 16, 0, UNLINKED);
    }
    s.write(s.first, s.make_buffer(), s.host.data());
    s.write(s.second, s.make_buffer(), s.host.data());
  });
}

TEST_F(ClLegal, ReleasingWithWorkPending) {
  check([](ClScenario& s) {
    cl_command_queue queue = clCreateCommandQueue(s.context, s.device, 0, nullptr);
    cl_mem buffer = clCreateBuffer(s.context, 0, size, nullptr, nullptr);
    s.fill(queue, buffer);
    cl_event copied = s.read(queue, buffer, s.host.data());
    clReleaseMemObject(buffer);
    // This flushes it, too.
    clReleaseCommandQueue(queue);
    s.write(s.first, s.buffer, s.host.data(), copied);
  });
}

TEST_F(ClLegal, ASourceThatIsWrittenBeforeItsTransferMayStart) {
  check([](ClScenario& s) {
    cl_mem other = s.make_buffer();
    s.fill(s.first, other);
    s.read(s.first, other, s.host.data());
    s.write(s.first, s.buffer, s.host.data());
    clEnqueueNativeKernel(
        s.first, [](void* block) { **static_cast<char**>(block) = 1; },
        std::array{s.host.data()}.data(), sizeof(void*), 0, nullptr, nullptr, UNLINKED);
    s.write(s.first, s.buffer, s.host.data());
    clFinish(s.first);

    cl_event ready = s.make_user_event();
    s.write(s.first, s.buffer, s.host.data(), ready);
    s.host[1] = 2;
    clSetUserEventStatus(ready, CL_COMPLETE);
  });
}

TEST_F(ClLegal, PinnedMemoryThatIsMappedUsedAndReleasedWithoutAWait) {
  check([](ClScenario& s) {
    cl_mem pinned = clCreateBuffer(s.context, CL_MEM_ALLOC_HOST_PTR, size, nullptr, nullptr);
    s.fill(s.first, pinned);
    void* mapped = clEnqueueMapBuffer(s.first, pinned, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      size, UNLINKED, nullptr);
    s.write(s.first, s.buffer, mapped);
    clEnqueueUnmapMemObject(s.first, pinned, mapped, UNLINKED);
    clReleaseMemObject(pinned);
    clEnqueueReadBuffer(s.first, s.buffer, CL_TRUE, 0, size, s.host.data(), UNLINKED);
    EXPECT_EQ(s.host.back(), 'x');
  });
}

TEST_F(ClLegal, MappingsOnTwoQueuesAndOneAfterAnother) {
  check([](ClScenario& s) {
    for (cl_mem buffer : {s.buffer, s.make_buffer(CL_MEM_USE_HOST_PTR, s.host.data())}) {
      for (cl_command_queue queue : {s.first, s.second}) {
        void* mapped =
            clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, size, UNLINKED, nullptr);
        clEnqueueUnmapMemObject(queue, buffer, mapped, UNLINKED);
      }
      clFinish(s.second);
      const cl_map_flags ways[] = {CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION, CL_MAP_WRITE};
      for (const cl_map_flags flags : ways) {
        void* mapped = s.map(s.first, buffer, flags);
        std::memset(mapped, static_cast<int>(flags), size);
        clEnqueueUnmapMemObject(s.first, buffer, mapped, UNLINKED);
      }
    }
  });
}

TEST_F(ClLegal, ABlockingFreeWaitsOnlyForWhatMayUseTheMemory) {
  check([](ClScenario& s) {
    void* usm = s.make_device_usm();
    cl_event later = s.make_user_event();
    s.fill(s.second, s.make_buffer(), later);
    cl_kernel kernel = s.make_scale(s.buffer);
    const cl_bool yes = CL_TRUE;
    clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes);
    s.launch(s.first, kernel);
    EXPECT_EQ(EXTENSION_OF(s.platform, clMemBlockingFreeINTEL)(s.context, usm), CL_SUCCESS);
    clSetUserEventStatus(later, CL_COMPLETE);
    s.fill(s.second, s.buffer);
  });
}

TEST_F(ClLegal, SvmIsUsedAfterAFreeThatIsHeldBack) {
  check([](ClScenario& s) {
    void* svm = clSVMAlloc(s.context, 0, size, 0);
    cl_event done = s.make_user_event();
    clEnqueueSVMFree(s.first, 1, &svm, nullptr, nullptr, 1, &done, nullptr);
    clEnqueueSVMMemcpy(s.second, CL_TRUE, svm, s.host.data(), size, UNLINKED);
    clSetUserEventStatus(done, CL_COMPLETE);
  });
}

TEST_F(ClLegal, SvmIsFreedByTheQueuesCallback) {
  check([](ClScenario& s) {
    void* svm = clSVMAlloc(s.context, 0, size, 0);
    clEnqueueSVMMemFill(s.first, svm, "x", 1, size, UNLINKED);
    const auto free = [](cl_command_queue, cl_uint, void** pointers, void* context) {
      clSVMFree(static_cast<cl_context>(context), pointers[0]);
    };
    clEnqueueSVMFree(s.first, 1, &svm, free, s.context, UNLINKED);
  });
}

}  // namespace gpumock::tests::legal_test
