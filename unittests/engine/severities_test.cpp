// Which of OpenCL's refused launches and unflushed waits are errors.
#include "unittests/support/severities.hpp"

#include <thread>

#include "unittests/engine/support.hpp"

namespace engine_tests {
namespace {

using gpumock::tests::verdicts_on;
using OpenClSeverity = gpumock::FakeTest;

TEST_F(OpenClSeverity, ARejectedLaunchIsAnErrorIfTheProgramFetchesWhatItWouldHaveWritten) {
  const auto verdicts = [](bool is_handled) {
    return verdicts_on([&] {
      Gpu gpu;
      cl_kernel code = gpu.kernel("kernel void k(global int* out) { out[get_global_id(0)] = 1; }");
      cl_mem out =
          gpu.keep(clCreateBuffer(gpu.context, 0, 40, nullptr, nullptr), clReleaseMemObject);
      Gpu::bind(code, out);
      const std::size_t items = 10;
      const std::size_t group = 1 << 20;
      EXPECT_NE(
          clEnqueueNDRangeKernel(gpu.queue, code, 1, nullptr, &items, &group, 0, nullptr, nullptr),
          CL_SUCCESS);
      if (is_handled) gpu.run(code, {{items}}, out);
      gpu.read(out);
    });
  };
  EXPECT_EQ(verdicts(false), gpumock::tests::warned_and_failed);
  EXPECT_EQ(verdicts(true), gpumock::tests::only_warned);
}

TEST_F(OpenClSeverity, AnUnflushedWaitIsAnErrorUnlessAnotherThreadFillsThatQueue) {
  const auto verdicts = [](bool by_other_thread) {
    return verdicts_on([&] {
      Gpu gpu;
      cl_command_queue other = gpu.another_queue();
      cl_event marker = nullptr;
      const auto enqueue = [&] { clEnqueueMarkerWithWaitList(other, 0, nullptr, &marker); };
      by_other_thread ? std::thread(enqueue).join() : enqueue();
      gpu.keep(marker, clReleaseEvent);
      check(clEnqueueBarrierWithWaitList(gpu.queue, 1, &marker, nullptr));
      check(clFinish(gpu.queue));
    });
  };
  EXPECT_THAT(verdicts(false), ElementsAre("error unflushed-wait"));
  EXPECT_THAT(verdicts(true), ElementsAre("warning unflushed-wait"));
}

}  // namespace
}  // namespace engine_tests
