// How leaks are grouped and ordered.

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::leak_test {

using Leak = MachineTest;

TEST_F(Leak, EventsOfALoopAreOneFindingWithACount) {
  take_leaks();
  cl_event events[50];
  for (cl_event& event : events) TRACE(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event));

  gpumock_check_leaks();
  const Finding leak = take_only("leak");
  EXPECT_EQ(leak.count, 50U);
  EXPECT_EQ(leak.function, "clEnqueueMarkerWithWaitList");
  EXPECT_EQ(leak.message, name_of(events[0]) + " was never released; 50 objects leaked from here");
  EXPECT_EQ(story_of(leak), Lines{traced("created at")});
  for (cl_event event : events) clReleaseEvent(event);
}

TEST_F(Leak, EachCallerOfAHelperIsAGroupThatAddsUpItsBytes) {
  take_leaks();
  for (int i = 0; i < 3; ++i) make_buffer();
  make_buffer();

  const auto leaks = take_leaks();
  ASSERT_EQ(leaks.size(), 2U);
  EXPECT_THAT(leaks[0].message, HasSubstr("; 3 objects leaked from here, 192 bytes in all"));
  EXPECT_EQ(leaks[1].count, 1U);
}

TEST_F(Leak, AnEventAloneIsTheRootOfWhatItKeepsAlive) {
  take_leaks();
  cl_context own_context = new_context();
  cl_command_queue own_queue = clCreateCommandQueue(own_context, device, 0, nullptr);
  cl_event event = nullptr;
  clEnqueueMarker(own_queue, &event);
  clReleaseCommandQueue(own_queue);
  clReleaseContext(own_context);

  gpumock_check_leaks();
  EXPECT_EQ(take_only("leak").message, name_of(event) + " was never released; it keeps " +
                                           name_of(own_queue) + " and " + name_of(own_context) +
                                           " alive");
  clReleaseEvent(event);
  EXPECT_THAT(own_context, IsReleased());
}

TEST_F(Leak, RootsComeFirstAndNothingIsReportedTwice) {
  make_kernel("scale");
  Lines functions;
  for (const Finding& leak : take_leaks()) functions.push_back(leak.function);
  EXPECT_EQ(functions, (Lines{"clCreateKernel", "clCreateCommandQueue", "clCreateProgramWithSource",
                              "clCreateContext"}));
  EXPECT_THAT(take_leaks(), IsEmpty());
}

TEST_F(Leak, AnErrorPathThatReturnsEarlyShowsUnderAFault) {
  take_leaks();
  const auto upload = [&] {
    const char data[buffer_size]{};
    cl_mem staging = TRACE(clCreateBuffer(context, 0, sizeof data, nullptr, nullptr));
    if (clEnqueueWriteBuffer(queue, staging, CL_TRUE, 0, sizeof data, data, UNLINKED) != 0) return;
    clReleaseMemObject(staging);
  };
  upload();
  EXPECT_THAT(take_leaks(), IsEmpty());

  fail("clEnqueueWriteBuffer");
  upload();
  EXPECT_EQ(story_of(take_leaks().at(0)), Lines{traced("created at")});
  driver().clReleaseMemObject(static_cast<cl_mem>(const_cast<void*>(live<cl_mem>().at(0).handle)));
}

TEST_F(Leak, SvmIsNeverFreed) {
  take_leaks();
  void* pointer = make_svm();
  gpumock_check_leaks();
  const Finding leak = take_only("leak");
  EXPECT_EQ(leak.message, "SVM allocation " + number_of(pointer) + " (64 bytes) was never freed");
  EXPECT_EQ(story_of(leak), Lines{traced("created at")});
}

TEST_F(Leak, RootDevicesAndAllowedObjectsAreNone) {
  take_leaks();
  EXPECT_EQ(clRetainDevice(device), CL_SUCCESS);
  allow_leak(make_buffer());
  EXPECT_THAT(take_leaks(), IsEmpty());
  for (int i = 0; i < 3; ++i) EXPECT_EQ(clReleaseDevice(device), CL_SUCCESS);
}

}  // namespace gpumock::tests::leak_test
