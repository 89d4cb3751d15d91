// Each rule that OpenCL's calls alone can decide, with its legal twin, on any driver.
#include <CL/cl_icd.h>
#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include <gpumock/gtest.hpp>

#include "unittests/support/bug_kinds.hpp"

#define UNLINKED 0, nullptr, nullptr

namespace gpumock::tests::opencl_rules {

using testing::IsEmpty;
using testing::Return;
using testing::SizeIs;

class OpenClRules : public Test {
 protected:
  static constexpr size_t bytes = 64;

  void SetUp() override {
    cl_platform_id platform = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS) GTEST_SKIP() << "there is no OpenCL";
    if (!is_checked("opencl")) GTEST_SKIP() << "OpenCL is not checked";
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, device, 0, nullptr);
    other = clCreateCommandQueue(context, device, 0, nullptr);
    buffer = make_buffer();
  }

  void TearDown() override {
    if (!context) return;
    clReleaseMemObject(buffer);
    for (cl_command_queue each : {queue, other}) clReleaseCommandQueue(each);
    clReleaseContext(context);
  }

  cl_mem make_buffer(cl_context owner = nullptr) const {
    return clCreateBuffer(owner ? owner : context, 0, bytes, nullptr, nullptr);
  }

  static cl_int fill(cl_command_queue on, cl_mem memory, cl_event after = nullptr,
                     cl_event* done = nullptr) {
    const cl_int pattern = 7;
    return clEnqueueFillBuffer(on, memory, &pattern, sizeof pattern, 0, bytes, after ? 1 : 0,
                               after ? &after : nullptr, done);
  }

  void finish() const {
    for (cl_command_queue each : {queue, other}) EXPECT_EQ(clFinish(each), CL_SUCCESS);
  }

  cl_kernel make_kernel() const {
    const char* source = "kernel void clear(global int* v) { v[0] = 0; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "clear", nullptr);
    clReleaseProgram(program);
    return kernel;
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr, other = nullptr;
  cl_mem buffer = nullptr;
  std::array<char, bytes> host{};
};

TEST_F(OpenClRules, Leak) {
  std::vector<cl_event> lost;
  check_bug_kind({"leak"}, [&](bool buggy) {
    cl_event done = nullptr;
    fill(queue, buffer, nullptr, &done);
    finish();
    buggy ? lost.push_back(done) : static_cast<void>(clReleaseEvent(done));
  });
  for (cl_event event : lost) clReleaseEvent(event);
}

TEST_F(OpenClRules, DoubleRelease) {
  check_bug_kind({"double-release"}, [&](bool buggy) {
    cl_mem shared = make_buffer();
    if (!buggy) clRetainMemObject(shared);
    clReleaseMemObject(shared);
    EXPECT_EQ(clReleaseMemObject(shared), buggy ? CL_INVALID_MEM_OBJECT : CL_SUCCESS);
  });
}

TEST_F(OpenClRules, StaleHandle) {
  check_bug_kind({"use-after-release"}, [&](bool buggy) {
    cl_mem brief = make_buffer();
    if (buggy) clReleaseMemObject(brief);
    EXPECT_EQ(fill(queue, brief), buggy ? CL_INVALID_MEM_OBJECT : CL_SUCCESS);
    if (!buggy) clReleaseMemObject(brief);
    finish();
  });
}

TEST_F(OpenClRules, AStaleArgumentIsKnownThoughItsHandleIsAnothersNow) {
  cl_kernel kernel = make_kernel();
  set_option("handles", "reuse");
  check_bug_kind({"use-after-release"}, [&](bool buggy) {
    cl_mem first = make_buffer();
    clSetKernelArg(kernel, 0, sizeof first, &first);
    clReleaseMemObject(first);
    cl_mem second = make_buffer();
    if (!buggy) clSetKernelArg(kernel, 0, sizeof second, &second);
    EXPECT_EQ(clEnqueueTask(queue, kernel, UNLINKED), buggy ? CL_INVALID_KERNEL_ARGS : CL_SUCCESS);
    finish();
    clReleaseMemObject(second);
  });
  clReleaseKernel(kernel);
}

TEST_F(OpenClRules, InvalidHandle) {
  for (void* wrong : {static_cast<void*>(host.data()), static_cast<void*>(other)}) {
    check_bug_kind({"invalid-handle"}, [&](bool buggy) {
      fill(queue, buggy ? static_cast<cl_mem>(wrong) : buffer);
      finish();
    });
  }
}

TEST_F(OpenClRules, WrongContext) {
  cl_context foreign = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_mem its_buffer = make_buffer(foreign);
  check_bug_kind({"wrong-context"}, [&](bool buggy) {
    EXPECT_EQ(fill(queue, buggy ? its_buffer : buffer), buggy ? CL_INVALID_CONTEXT : CL_SUCCESS);
    finish();
  });
  clReleaseMemObject(its_buffer);
  clReleaseContext(foreign);
}

TEST_F(OpenClRules, WrongPlatform) {
  std::array<cl_platform_id, 2> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  if (!platforms[1]) GTEST_SKIP() << "there is only one platform";
  cl_device_id foreign = nullptr;
  clGetDeviceIDs(platforms[1], CL_DEVICE_TYPE_ALL, 1, &foreign, nullptr);
  check_bug_kind({"wrong-platform"}, [&](bool buggy) {
    const cl_device_id devices[] = {device, foreign};
    cl_context both = clCreateContext(nullptr, buggy ? 2 : 1, devices, nullptr, nullptr, nullptr);
    if (both) clReleaseContext(both);
  });
}

TEST_F(OpenClRules, OutOfBounds) {
  check_bug_kind({"out-of-bounds"}, [&](bool buggy) {
    EXPECT_EQ(
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, buggy ? 1 : 0, bytes, host.data(), UNLINKED),
        buggy ? CL_INVALID_VALUE : CL_SUCCESS);
  });
}

TEST_F(OpenClRules, RaceBetweenQueues) {
  check_bug_kind({"race"}, [&](bool buggy) {
    cl_event filled = nullptr;
    fill(queue, buffer, nullptr, &filled);
    clFlush(queue);
    fill(other, buffer, buggy ? nullptr : filled);
    finish();
    clReleaseEvent(filled);
  });
}

TEST_F(OpenClRules, RaceWithAMapping) {
  check_bug_kind({"race"}, [&](bool buggy) {
    void* mapped =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, bytes, UNLINKED, nullptr);
    if (buggy) fill(queue, buffer);
    clEnqueueUnmapMemObject(queue, buffer, mapped, UNLINKED);
    fill(queue, buffer);
    finish();
  });
}

TEST_F(OpenClRules, ACallbackTellsTheHost) {
  check_legal([&] {
    cl_event filled = nullptr;
    fill(queue, buffer, nullptr, &filled);
    std::atomic<bool> is_done = false;
    const auto tell = [](cl_event, cl_int, void* flag) {
      *static_cast<std::atomic<bool>*>(flag) = true;
    };
    clSetEventCallback(filled, CL_COMPLETE, tell, &is_done);
    clFlush(queue);
    while (!is_done) std::this_thread::yield();
    fill(other, buffer);
    finish();
    clReleaseEvent(filled);
  });
}

TEST_F(OpenClRules, SourceInFlight) {
  check_bug_kind({"host-memory-changed"}, [&](bool buggy) {
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, host.data(), UNLINKED);
    if (!buggy) finish();
    ++host[0];
    finish();
  });
}

TEST_F(OpenClRules, APartOfALongSourceInFlight) {
  std::vector<char> batch(std::size_t{3} << 20);
  cl_mem large = clCreateBuffer(context, 0, batch.size(), nullptr, nullptr);
  check_bug_kind({"host-memory-changed"}, [&](bool buggy) {
    clEnqueueWriteBuffer(queue, large, CL_FALSE, 0, batch.size(), batch.data(), UNLINKED);
    if (!buggy) finish();
    for (char& byte : std::span(batch).last(4200)) ++byte;
    finish();
  });
  clReleaseMemObject(large);
}

TEST_F(OpenClRules, UsageIsTheSameOnEveryDriver) {
  const Usage before = usage();
  cl_mem other = make_buffer();
  clEnqueueWriteBuffer(queue, other, CL_TRUE, 0, bytes, host.data(), UNLINKED);
  clReleaseMemObject(other);
  EXPECT_EQ(usage().bytes_copied - before.bytes_copied, bytes);
  EXPECT_EQ(usage().device_bytes, before.device_bytes);
  EXPECT_EQ(usage().peak_device_bytes, before.device_bytes + bytes);
}

TEST_F(OpenClRules, ASourceThatAnEarlierReadFillsIsNotTheHostsChange) {
  cl_mem copy = make_buffer();
  check_legal([&] {
    host = {};
    fill(queue, buffer);
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, bytes, host.data(), UNLINKED);
    clEnqueueWriteBuffer(queue, copy, CL_FALSE, 0, bytes, host.data(), UNLINKED);
    finish();
    EXPECT_EQ(host[0], 7);
  });
  clReleaseMemObject(copy);
}

TEST_F(OpenClRules, SvmInFlight) {
  check_bug_kind({"destroyed-in-use"}, [&](bool buggy) {
    void* svm = clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0);
    cl_event filled = nullptr;
    clEnqueueSVMMemFill(queue, svm, "x", 1, bytes, 0, nullptr, &filled);
    clFlush(queue);
    // No wait to the checks, but a real device is then done with the memory.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (!buggy) clWaitForEvents(1, &filled);
    clSVMFree(context, svm);
    finish();
    clReleaseEvent(filled);
  });
}

TEST_F(OpenClRules, UnflushedWait) {
  check_bug_kind({"unflushed-wait"}, [&](bool buggy) {
    cl_event filled = nullptr;
    fill(queue, buffer, nullptr, &filled);
    if (!buggy) clFlush(queue);
    // Past the checks, so that a real driver cannot hang.
    const auto* driver = *reinterpret_cast<cl_icd_dispatch**>(queue);
    if (!on_fake("opencl")) driver->clFlush(queue);
    fill(other, buffer, filled);
    clFinish(other);
    finish();
    clReleaseEvent(filled);
  });
}

TEST_F(OpenClRules, AWaitThatNothingCanEnd) {
  set_option("deadlock-ms", "5");
  cl_event gate = clCreateUserEvent(context, nullptr);
  fill(queue, buffer, gate);
  EXPECT_FINDING("deadlock", EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES));
  clSetUserEventStatus(gate, CL_COMPLETE);
  finish();
  clReleaseEvent(gate);
}

TEST_F(OpenClRules, AThreadThatWaitsBlocksNoOther) {
  cl_event gate = clCreateUserEvent(context, nullptr);
  fill(queue, buffer, gate);
  std::thread reader([&] {
    EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, host.data(), UNLINKED),
              CL_SUCCESS);
  });
  while (call_count("clEnqueueReadBuffer") == 0) std::this_thread::yield();
  clSetUserEventStatus(gate, CL_COMPLETE);
  reader.join();
  EXPECT_EQ(host[0], 7);
  clReleaseEvent(gate);
}

TEST_F(OpenClRules, CountsAreTheApplicationsAlone) {
  cl_mem child = nullptr;
  EXPECT_REFCOUNT_DELTA(context, 0, child = make_buffer());
  EXPECT_EQ(refcount(context), 1);
  EXPECT_THAT(live<cl_mem>(), SizeIs(2));
  clReleaseMemObject(child);
  EXPECT_THAT(child, IsReleased());
}

TEST_F(OpenClRules, SpiesAndFaults) {
  GPUMOCK_SPY(flush, clFlush);
  EXPECT_CALL(flush, Call(queue))
      .WillOnce(Return(CL_OUT_OF_RESOURCES))
      .WillOnce(testing::DoDefault());
  EXPECT_EQ(clFlush(queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFlush(queue), CL_SUCCESS);
  fail("clCreateBuffer@1");
  EXPECT_EQ(make_buffer(), nullptr);
  EXPECT_EQ(call_count("clCreateBuffer"), 2U);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(OpenClRules, ASweepFindsTheErrorPathThatLeaks) {
  const auto make_two = [&](bool buggy) {
    cl_mem first = make_buffer();
    cl_mem second = first ? make_buffer() : nullptr;
    if (second) clReleaseMemObject(second);
    if (first && (second || !buggy)) clReleaseMemObject(first);
  };
  EXPECT_TRUE(sweep_faults([&] { make_two(false); }));
  const testing::AssertionResult swept = sweep_faults([&] { make_two(true); });
  EXPECT_THAT(swept.message(), testing::HasSubstr("leak"));
  for (const Object& left : live<cl_mem>()) {
    if (left.handle != buffer)
      clReleaseMemObject(static_cast<cl_mem>(const_cast<void*>(left.handle)));
  }
}

}  // namespace gpumock::tests::opencl_rules
