// What keeps an object: the application's references, its children's holds, and queued commands.
#include <atomic>
#include <set>
#include <thread>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::lifetime_test {

using Lifetime = MachineTest;

TEST_F(Lifetime, AChildKeepsItsParentUsableButNotReleasable) {
  cl_context parent = new_context();
  cl_command_queue child = clCreateCommandQueue(parent, device, 0, nullptr);
  clReleaseContext(parent);
  EXPECT_EQ(refcount(parent), 0);
  EXPECT_EQ(live<cl_context>().back().holds, 1U);

  EXPECT_EQ(clReleaseEvent(clCreateUserEvent(parent, nullptr)), CL_SUCCESS);
  EXPECT_EQ(clRetainContext(parent), CL_SUCCESS);
  EXPECT_EQ(clReleaseContext(parent), CL_SUCCESS);
  EXPECT_THAT(findings(), IsEmpty());

  EXPECT_EQ(clReleaseContext(parent), CL_INVALID_CONTEXT);
  take_only("double-release");
  EXPECT_THAT(parent, IsLive());
  clReleaseCommandQueue(child);
  EXPECT_THAT(parent, IsReleased());
}

TEST_F(Lifetime, AQueuedCommandKeepsTheBytesButNotTheHandle) {
  std::vector<cl_int> words(16, 7);
  cl_mem source = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, buffer_size, words.data(), nullptr);
  cl_mem target = make_buffer();
  clEnqueueCopyBuffer(queue, source, target, 0, 0, buffer_size, UNLINKED);
  clReleaseMemObject(source);

  EXPECT_EQ(pending_commands(), 1U);
  EXPECT_EQ(clRetainMemObject(source), CL_INVALID_MEM_OBJECT);
  take_only("use-after-release");
  EXPECT_EQ(contents_of(target), words);
}

TEST_F(Lifetime, AQueueThatWasWrappedWithoutARetain) {
  cl_command_queue shared = TRACE(clCreateCommandQueue(context, device, 0, nullptr));
  const std::string created = traced("created at");
  TRACE(clReleaseCommandQueue(shared));
  const std::string released = traced("released at");

  EXPECT_EQ(TRACE(clReleaseCommandQueue(shared)), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(story_of(take_only("double-release")),
            (Lines{traced("released again at"), released, created}));
  EXPECT_EQ(TRACE(clFlush(shared)), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(story_of(take_only("use-after-release")),
            (Lines{traced("used at"), released, created}));
}

TEST_F(Lifetime, AKernelDoesNotKeepItsArguments) {
  cl_kernel kernel = make_kernel("scale");
  cl_mem buffer = TRACE(clCreateBuffer(context, 0, buffer_size, nullptr, nullptr));
  const std::string created = traced("created at");
  const std::string name = name_of(buffer);
  const float factor = 2;
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clSetKernelArg(kernel, 1, sizeof factor, &factor);
  EXPECT_EQ(launch(kernel), CL_SUCCESS);
  TRACE(clReleaseMemObject(buffer));
  const std::string released = traced("released at");
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  EXPECT_THAT(findings(), IsEmpty());

  EXPECT_EQ(launch(kernel), CL_INVALID_KERNEL_ARGS);
  const Finding finding = take_only("use-after-release");
  EXPECT_EQ(finding.message, "argument 0 of kernel \"scale\" is " + name + ", which was released");
  EXPECT_EQ(story_of(finding), (Lines{traced("used at"), released, created}));

  buffer = make_buffer();
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  EXPECT_EQ(launch(kernel), CL_SUCCESS);
}

TEST_F(Lifetime, AWaitListNamesItsDeadEvent) {
  cl_event events[2];
  for (cl_event& event : events) clEnqueueMarker(queue, &event);
  clReleaseEvent(events[1]);
  EXPECT_EQ(clEnqueueBarrierWithWaitList(queue, 2, events, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_THAT(take_only("use-after-release").message, HasSubstr("event_wait_list[1] is cl_event"));
  EXPECT_EQ(clEnqueueBarrierWithWaitList(queue, 1, events, nullptr), CL_SUCCESS);
  clReleaseEvent(events[0]);
}

TEST_F(Lifetime, ACallbackMayUseItsReleasedEvent) {
  cl_event event = nullptr;
  clEnqueueMarker(queue, &event);
  std::atomic<cl_int> seen = CL_QUEUED;
  const auto note_status = [](cl_event given, cl_int /*status*/, void* data) {
    *static_cast<std::atomic<cl_int>*>(data) = status_of(given);
  };
  clSetEventCallback(event, CL_COMPLETE, note_status, &seen);
  clReleaseEvent(event);
  clFinish(queue);

  ASSERT_TRUE(eventually([&] { return live<cl_event>().empty(); }));
  EXPECT_EQ(seen, CL_COMPLETE);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Lifetime, SvmAfterItsFree) {
  cl_kernel kernel = make_kernel("scale");
  auto* svm = static_cast<char*>(TRACE(clSVMAlloc(context, 0, buffer_size, 0)));
  const std::string created = traced("created at");
  const float factor = 2;
  clSetKernelArgSVMPointer(kernel, 0, svm + 8);
  clSetKernelArg(kernel, 1, sizeof factor, &factor);
  TRACE(clSVMFree(context, svm));
  const std::string freed = traced("freed at");
  EXPECT_THAT(findings(), IsEmpty());

  TRACE(clSVMFree(context, svm));
  EXPECT_EQ(story_of(take_only("double-release")),
            (Lines{traced("freed again at"), freed, created}));
  EXPECT_EQ(TRACE(clEnqueueSVMMemFill(queue, svm + 8, "x", 1, 1, UNLINKED)), CL_INVALID_VALUE);
  EXPECT_EQ(story_of(take_only("use-after-release")), (Lines{traced("used at"), freed, created}));
  EXPECT_EQ(launch(kernel), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(story_of(take_only("use-after-release")), (Lines{traced("used at"), freed, created}));
}

TEST_F(Lifetime, SvmIsFreedOnlyByItsStart) {
  auto* svm = static_cast<char*>(make_svm());
  const std::string created = traced("created at");
  TRACE(clSVMFree(context, svm + 8));
  const Finding finding = take_only("invalid-handle");
  EXPECT_EQ(finding.message, "svm_pointer is 8 bytes past the start of " + name_of(svm));
  EXPECT_EQ(story_of(finding), (Lines{traced("called at"), created}));

  clSVMFree(context, this);
  EXPECT_THAT(take_only("invalid-handle").message, HasSubstr("never allocated"));
  clSVMFree(context, nullptr);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Lifetime, AQueuedFreeEndsTheAllocationOnceNothingCanComeBeforeIt) {
  void* svm = clSVMAlloc(context, 0, buffer_size, 0);
  EXPECT_EQ(clEnqueueSVMFree(queue, 1, &svm, nullptr, nullptr, UNLINKED), CL_SUCCESS);
  EXPECT_THAT(svm, IsReleased());

  svm = clSVMAlloc(context, 0, buffer_size, 0);
  cl_event gate = keep(clCreateUserEvent(context, nullptr));
  EXPECT_EQ(clEnqueueSVMFree(queue, 1, &svm, nullptr, nullptr, 1, &gate, nullptr), CL_SUCCESS);
  EXPECT_THAT(svm, IsLive());
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(queue);
  EXPECT_THAT(svm, IsReleased());
}

TEST_F(Lifetime, ReuseModeHandsOutHandlesAndAddressesAtOnce) {
  for (const bool reuse : {false, true}) {
    set_option("handles", reuse ? "reuse" : "quarantine");
    std::set<void*> seen;
    for (int i = 0; i < 5; ++i) {
      cl_event event = clCreateUserEvent(context, nullptr);
      void* svm = clSVMAlloc(context, 0, buffer_size, 0);
      seen.insert({event, svm});
      clReleaseEvent(event);
      clSVMFree(context, svm);
    }
    EXPECT_EQ(seen.size(), reuse ? 2U : 10U);
  }
}

TEST_F(Lifetime, AReusedHandleDoesNotReviveAKernelArgument) {
  set_option("handles", "reuse");
  cl_kernel kernel = make_kernel("sample");
  cl_sampler sampler = clCreateSamplerWithProperties(context, nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof sampler, &sampler);
  clReleaseSampler(sampler);
  ASSERT_EQ(keep(clCreateSamplerWithProperties(context, nullptr, nullptr)), sampler);
  EXPECT_EQ(launch(kernel), CL_INVALID_KERNEL_ARGS);
  take_only("use-after-release");
}

TEST_F(Lifetime, AFailedQueuedFreeKeepsNothingAlive) {
  void* svm = clSVMAlloc(context, 0, buffer_size, 0);
  cl_event gate = keep(clCreateUserEvent(context, nullptr));
  clEnqueueSVMFree(queue, 1, &svm, nullptr, nullptr, 1, &gate, nullptr);
  clSetUserEventStatus(gate, -1);
  clFinish(queue);
  EXPECT_THAT(svm, IsReleased());
}

TEST_F(Lifetime, MappingARegionAgainKeepsWhatTheHostWrote) {
  cl_mem memory = keep(clCreateBuffer(context, 0, buffer_size, nullptr, nullptr));
  const auto map = [&](cl_map_flags flags, size_t offset, size_t size) {
    return static_cast<char*>(clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, offset, size, 0,
                                                 nullptr, nullptr, nullptr));
  };
  char* whole = map(CL_MAP_WRITE, 0, buffer_size);
  whole[9] = 7;
  char* part = map(CL_MAP_READ, 8, 4);
  EXPECT_EQ(part[1], 7);
  for (char* pointer : {part, whole})
    clEnqueueUnmapMemObject(queue, memory, pointer, 0, nullptr, nullptr);
}

TEST_F(Lifetime, AMisspeltKindIsAnErrorRatherThanAnEmptyList) {
  EXPECT_THAT([] { gpumock::live_objects("cl_evnt"); },
              testing::ThrowsMessage<std::invalid_argument>(
                  testing::HasSubstr("did you mean \"cl_event\"")));
}

TEST_F(Lifetime, TheQuarantineHoldsItsDocumentedNumberOfHandles) {
  GPUMOCK_NEEDS_OPTIONS("stacks=off");
  const auto create_and_release = [&] {
    cl_event event = clCreateUserEvent(context, nullptr);
    clReleaseEvent(event);
    return event;
  };
  cl_event first = create_and_release();
  int others = 0;
  while (others < 1'000'000 && create_and_release() != first) ++others;
  EXPECT_EQ(others, 262'144);
}

TEST_F(Lifetime, ABlockingCallOutlastsAReleaseOfItsEventThroughAStaleHandle) {
  set_option("handles", "reuse");
  cl_mem buffer = make_buffer();
  cl_event gate = keep(clCreateUserEvent(context, nullptr));
  cl_event stale = clCreateUserEvent(context, nullptr);
  clReleaseEvent(stale);
  std::thread meddler([&] {
    EXPECT_TRUE(eventually([&] { return live<cl_event>().size() == 2; }));
    EXPECT_EQ(clReleaseEvent(stale), CL_SUCCESS);
    clSetUserEventStatus(gate, -1);
  });
  cl_event given = nullptr;
  cl_int word = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof word, &word, 1, &gate, &given),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  meddler.join();
  EXPECT_EQ(given, nullptr);
  EXPECT_THAT(stale, IsReleased());
}

}  // namespace gpumock::tests::lifetime_test
