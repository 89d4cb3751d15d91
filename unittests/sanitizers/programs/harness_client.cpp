// A user's tests, with each part of the harness that involves another thread or process.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <memory>

#include <gpumock/findings.hpp>
#include <gpumock/fixture.hpp>
#include <gpumock/schedules.hpp>
#include <gpumock/stand_in.hpp>
#include <gpumock/sweep.hpp>

namespace {

template <auto Release, typename Handle>
auto own(Handle* handle) {
  if (!handle) throw std::runtime_error("a call failed");
  return std::unique_ptr<Handle, decltype(Release)>(handle, Release);
}

void check(cl_int code) {
  if (code != CL_SUCCESS) throw std::runtime_error("a call failed");
}

struct Queue {
  Queue() {
    context = own<clReleaseContext>(
        clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr));
    cl_device_id devices[2] = {};
    check(clGetContextInfo(context.get(), CL_CONTEXT_DEVICES, sizeof devices, devices, nullptr));
    queue = own<clReleaseCommandQueue>(
        clCreateCommandQueueWithProperties(context.get(), devices[0], nullptr, nullptr));
  }

  std::unique_ptr<_cl_context, decltype(&clReleaseContext)> context{nullptr, nullptr};
  std::unique_ptr<_cl_command_queue, decltype(&clReleaseCommandQueue)> queue{nullptr, nullptr};
};

void run_with_a_callback() {
  const Queue gpu;
  cl_event marker = nullptr;
  check(clEnqueueMarkerWithWaitList(gpu.queue.get(), 0, nullptr, &marker));
  const auto owner = own<clReleaseEvent>(marker);
  check(clFlush(gpu.queue.get()));
  std::promise<void> called;
  const std::future<void> done = called.get_future();
  const auto call = [](cl_event, cl_int, void* promise) {
    std::promise<void>(std::move(*static_cast<std::promise<void>*>(promise))).set_value();
  };
  check(clSetEventCallback(marker, CL_COMPLETE, call, &called));
  done.wait();
}

using Correct = gpumock::Test;

TEST_F(Correct, UnderManySchedules) {
  EXPECT_TRUE(gpumock::under_many_schedules(run_with_a_callback));
}

TEST_F(Correct, SweepsWhileTheDriverHasThreads) {
  run_with_a_callback();
  EXPECT_TRUE(gpumock::sweep_faults(run_with_a_callback));
}

TEST_F(Correct, InAProcessOfItsOwn) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  run_with_a_callback();
}

TEST_F(Correct, TakesNoSanitizersThreadForOneThatMayEndADeadlock) {
  run_with_a_callback();
  const Queue gpu;
  const auto never = own<clReleaseEvent>(clCreateUserEvent(gpu.context.get(), nullptr));
  cl_event awaited = never.get();
  clWaitForEvents(1, &awaited);
  clSetUserEventStatus(awaited, CL_COMPLETE);
  const std::vector<gpumock::Finding> found = gpumock::take_findings();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].message.find("other thread"), std::string::npos) << found[0];
}

TEST_F(Correct, ForksAfterALongCommand) {
  gpumock::set_option("schedule", "eager");  // the lazy one would start a timer in the child
  const Queue gpu;
  constexpr std::size_t size = 4 << 20;
  const auto buffer =
      own<clReleaseMemObject>(clCreateBuffer(gpu.context.get(), 0, size, nullptr, nullptr));
  const auto fill = [&] {
    check(clEnqueueFillBuffer(gpu.queue.get(), buffer.get(), "x", 1, 0, size, 0, nullptr, nullptr));
    return clFinish(gpu.queue.get());
  };
  check(fill());
  const pid_t child = fork();
  if (child == 0) _exit(fill());
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

using Overrun = gpumock::Test;

TEST_F(Overrun, OfDeviceMemory) {
  const Queue gpu;
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  using Allocate = void*(cl_context, cl_device_id, const cl_ulong*, std::size_t, cl_uint, cl_int*);
  cl_device_id device = nullptr;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  void* memory = reinterpret_cast<Allocate*>(clGetExtensionFunctionAddressForPlatform(
      platform, "clDeviceMemAllocINTEL"))(gpu.context.get(), device, nullptr, 64, 0, nullptr);
  *gpumock::device_span<char>(reinterpret_cast<std::uintptr_t>(memory)).end() = 1;
}

using Buggy = gpumock::Test;

TEST_F(Buggy, Leaks) {
  clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr);  // leaked
}

// Each sanitizer has something to say about this error path.
TEST_F(Buggy, HasABadErrorPath) {
  EXPECT_TRUE(gpumock::sweep_faults([] {
    const Queue gpu;
    if (clFinish(gpu.queue.get()) == CL_SUCCESS) return;
    int* const volatile freed = new int;
    delete freed;
    *freed = 1;
  }));
}

}  // namespace
