// What the fixture gives each test, and what it tolerates.
#include <chrono>
#include <thread>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::slate_test {

using Slate = MachineTest;

class SharedObjects : public FakeTest {
 protected:
  static void SetUpTestSuite() {
    shared = new_context();
    clRetainContext(shared);
  }
  static void TearDownTestSuite() {
    clReleaseContext(shared);
    clReleaseContext(shared);
  }

  static inline cl_context shared = nullptr;
};

TEST_F(SharedObjects, AreNeitherListedNorLeaked) {
  EXPECT_THAT(shared, HasRefcount(2));
  EXPECT_THAT(live_objects(), IsEmpty());
  EXPECT_THAT(take_leaks(), IsEmpty());
}

TEST_F(SharedObjects, MayBeReleasedAndRetainedAgain) {
  clReleaseContext(shared);
  clRetainContext(shared);
  EXPECT_THAT(take_leaks(), IsEmpty());
}

TEST_F(SharedObjects, LeakTheReferencesThatTheTestAdds) {
  clRetainContext(shared);
  EXPECT_THAT(take_leaks(), ElementsAre(IsFinding("leak", HasSubstr("still has 1 reference"))));
  clReleaseContext(shared);
}

TEST_F(Slate, TheNextTestInheritsNothing) {
  const std::string schedule = gpumock_get_option("schedule");
  cl_kernel kernel = make_kernel("sample");
  cl_sampler sampler = keep(clCreateSamplerWithProperties(context, nullptr, nullptr));
  clSetKernelArg(kernel, 0, sizeof sampler, &sampler);
  const std::uint64_t last_id = live_objects().back().id;
  take_leaks();
  set_option("schedule", "manual");
  fail("clFlush");
  stand_in("sample", [](const Launch&) { FAIL() << "the stand-in outlived its test"; });
  const auto hook = +[](cl_command_queue) { return CL_INVALID_VALUE; };
  gpumock_intercept("clFinish", reinterpret_cast<gpumock_function>(hook), nullptr);
  launch(kernel);

  gpumock_begin_test();
  EXPECT_EQ(gpumock_get_option("schedule"), schedule);
  EXPECT_THAT(calls(), IsEmpty());
  EXPECT_THAT(launches(), IsEmpty());
  EXPECT_THAT(live_objects(), IsEmpty());
  EXPECT_EQ(pending_commands(), 0U);
  EXPECT_EQ(launch(kernel), CL_SUCCESS);
  EXPECT_EQ(clFlush(queue), CL_SUCCESS);
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  make_buffer();
  EXPECT_EQ(live_objects().at(0).id, last_id + 1);
}

TEST_F(Slate, PendingWorkLeavesTheEndedTestsMemoryAlone) {
  set_option("schedule", "lazy");
  take_leaks();
  cl_int word = 0;
  clEnqueueSVMMemFill(queue, &word, "x", 1, sizeof word, UNLINKED);
  gpumock_end_test();
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  EXPECT_EQ(word, 0);
}

TEST_F(Slate, WaitsForAFreeCallbackThatIsUnderWay) {
  take_leaks();
  void* svm = clSVMAlloc(context, 0, buffer_size, 0);
  const auto free_slowly = [](cl_command_queue, cl_uint, void** pointers, void* owner) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    clSVMFree(static_cast<cl_context>(owner), pointers[0]);
  };
  clEnqueueSVMFree(queue, 1, &svm, free_slowly, context, UNLINKED);
  clFlush(queue);
  gpumock_end_test();
  EXPECT_THAT(findings(), IsEmpty());
}

}  // namespace gpumock::tests::slate_test
