// Unusual programs that are correct, and so get no finding under any schedule.
#include <atomic>
#include <thread>

#include "unittests/mock_cuda/findings/support.hpp"

namespace gpumock::cuda_tests::legal {

class CudaLegal : public CudaTest, public testing::WithParamInterface<const char*> {
 protected:
  CudaLegal() {
    if (on_fake()) set_option("schedule", GetParam());
  }
};
INSTANTIATE_TEST_SUITE_P(, CudaLegal, testing::Values("eager", "lazy", "random"),
                         [](const auto& schedule) { return std::string(schedule.param); });

TEST_P(CudaLegal, StreamsShareAnAllocationByRangesRowsOrReading) {
  ok(cuMemsetD2D8Async(memory, 16, 1, 8, 4, s));
  ok(cuMemsetD2D8Async(memory + 8, 16, 2, 8, 4, t));
  ok(cuMemcpyDtoHAsync(pinned, other_memory, 4, s));
  ok(cuMemcpyDtoHAsync(pinned + 1, other_memory, 4, non_blocking));
  // With no stand-in, nobody knows which bytes a kernel touches.
  ok(scale(memory, non_blocking));
  EXPECT_EQ(word_at(memory + 24), 0x02020202U);
}

TEST_P(CudaLegal, TheLegacyStreamOrdersBlockingOnesEvenIfTheyAreGone) {
  ok(fill(memory, s, 1));
  ok(cuStreamDestroy(s));
  ok(fill(other_memory, nullptr));
  ok(fill(memory, t, 2));
  ok(fill(other_memory + 4, non_blocking));
  ok(cuStreamDestroy(non_blocking));
  EXPECT_EQ(word_at(memory), 2U);
  ok(fill(other_memory + 4, t));
}

TEST_P(CudaLegal, TheHostOrdersByWaitingOrPolling) {
  float milliseconds = 0;
  const std::function<CUresult()> ways[] = {
      [&] { return cuStreamSynchronize(s); },
      [&] { return cuEventSynchronize(event); },
      [&] { return cuStreamQuery(s); },
      [&] { return cuStreamQuery(nullptr); },
      [&] { return cuEventQuery(event); },
      [&] { return cuEventElapsedTime(&milliseconds, event, event); },
      [&] { return cuMemFree(new_memory()); },
      [&] { return cuMemcpyHtoD(other_memory, &milliseconds, 4); }};
  for (const auto& way : ways) {
    ok(cuMemcpyHtoDAsync(memory, pinned, 4, s));
    ok(cuEventRecord(event, s));
    while (way() == CUDA_ERROR_NOT_READY) continue;
    ++*pinned;
    ok(fill(memory, non_blocking));
    ok(cuCtxSynchronize());
  }
}

TEST_P(CudaLegal, AHostFunctionTellsTheHostAndFillsTheNextSource) {
  static std::atomic<bool> ran;
  ran = false;
  ok(cuMemcpyHtoDAsync(memory, pinned, 4, s));
  ok(cuLaunchHostFunc(
      s, [](void* word) { *static_cast<unsigned*>(word) = 5, ran = true; }, pinned));
  ok(cuMemcpyHtoDAsync(other_memory, pinned, 4, s));
  while (!ran) std::this_thread::yield();
  ok(fill(memory, non_blocking));
  EXPECT_EQ(word_at(other_memory), 5U);
}

TEST_P(CudaLegal, AnEarlierCommandFillsASource) {
  ok(fill(memory, s, 5));
  ok(cuMemcpyDtoHAsync(pinned, memory, 4, s));
  follow(t, s);
  ok(cuMemcpyHtoDAsync(other_memory, pinned, 4, t));
  ok(fill(at(pinned), t, 6));
  EXPECT_EQ(word_at(other_memory), 5U);
}

TEST_P(CudaLegal, APageableSourceIsFreeOnReturn) {
  unsigned pageable = 5;
  ok(cuMemcpyHtoDAsync(memory, &pageable, 4, non_blocking));
  ok(cuMemcpyHtoD(other_memory, &++pageable, 4));
  ++pageable;
  EXPECT_EQ(word_at(memory), 5U);
  EXPECT_EQ(word_at(other_memory), 6U);
}

TEST_P(CudaLegal, FreesWait) {
  std::vector<unsigned> registered(64, 6);
  *pinned = 5;
  ok(cuMemHostRegister(registered.data(), buffer_bytes, 0));
  ok(cuMemcpyHtoDAsync(memory, pinned, 4, non_blocking));
  ok(cuMemFreeHost(pinned));
  ok(cuMemcpyHtoDAsync(memory + 4, registered.data(), 4, non_blocking));
  ok(cuMemHostUnregister(registered.data()));
  registered[0] = 0;
  ok(scale(other_memory, non_blocking));
  ok(cuMemFree(other_memory));
  ok(scale(memory, non_blocking));
  ok(cuModuleUnload(module));
  EXPECT_EQ(word_at(memory) * 10 + word_at(memory + 4), 56U);
}

TEST_P(CudaLegal, AHostPoolsMemoryIsFreedInOrderBehindItsCopy) {
  const CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = {CU_MEM_LOCATION_TYPE_HOST, 0}};
  CUmemoryPool pool = nullptr;
  CUdeviceptr source = 0;
  ok(cuMemPoolCreate(&pool, &properties));
  ok(cuMemAllocFromPoolAsync(&source, 4, pool, s));
  ok(fill(source, s, 5));
  ok(cuMemcpyAsync(memory, source, 4, s));
  ok(cuMemFreeAsync(source, s));
  ok(cuMemPoolDestroy(pool));
  EXPECT_EQ(word_at(memory), 5U);
}

TEST_P(CudaLegal, AContextEndsWithWorkPending) {
  {
    const World inner;
    *inner.pinned = 5;
    ok(cuMemcpyHtoDAsync(memory, inner.pinned, 4, inner.non_blocking));
  }
  EXPECT_EQ(word_at(memory), 5U);
}

TEST_P(CudaLegal, PinnedMemoryIsFreedWhileAnotherContextReadsIt) {
  const World inner;
  *pinned = 5;
  ok(cuMemcpyHtoDAsync(inner.memory, pinned, 4, inner.s));
  ok(cuMemFreeHost(pinned));
  EXPECT_EQ(word_at(inner.memory), 5U);
}

TEST_P(CudaLegal, ACopyBetweenContextsIsOrderedInBoth) {
  const World inner;
  ok(fill(memory, s, 5));
  ok(cuMemcpyPeer(inner.memory, inner.context, memory, context, 4));
  ok(fill(memory, t, 6));
  EXPECT_EQ(word_at(inner.memory), 5U);
}

TEST_P(CudaLegal, AContextWaitsForAnEventWithAllItsStreams) {
  ok(fill(memory, non_blocking, 5));
  ok(cuCtxRecordEvent(context, event));
  const World inner;
  ok(cuCtxWaitEvent(inner.context, event));
  ok(fill(memory, new_stream(CU_STREAM_NON_BLOCKING), 6));
  EXPECT_EQ(word_at(memory), 6U);
}

TEST_P(CudaLegal, AValueWaitFollowsWhateverWroteTheValue) {
  const CUdeviceptr flag = other_memory;
  const std::function<CUresult(unsigned)> writers[] = {
      [&](unsigned value) { return cuStreamWriteValue32(s, flag, value, 0); },
      [&](unsigned value) { return fill(flag, s, value); },
      [&](unsigned value) { return cuMemcpyHtoDAsync(flag, &value, 4, s); }};
  unsigned round = 0;
  for (const auto& write : writers) {
    ok(cuStreamWaitValue32(non_blocking, flag, ++round, CU_STREAM_WAIT_VALUE_GEQ));
    ok(fill(memory, non_blocking, 6));
    ok(fill(memory, s, 5));
    ok(write(round));
    EXPECT_EQ(word_at(memory), 6U);
  }
}

TEST_P(CudaLegal, AKernelWithNoStandInEndsAValueWait) {
  ok(cuStreamWaitValue32(non_blocking, other_memory, 7, CU_STREAM_WAIT_VALUE_EQ));
  ok(fill(memory, non_blocking, 6));
  ok(fill(memory, s, 5));
  ok(scale(other_memory, s));
  ok(cuStreamSynchronize(non_blocking));
  EXPECT_EQ(word_at(memory), 6U);
}

TEST_P(CudaLegal, TheHostAndAStreamSignalEachOtherThroughPinnedWords) {
  std::atomic_ref<unsigned> go(pinned[0]), done(pinned[1]);
  ok(cuStreamWaitValue32(s, at(&pinned[0]), 1, CU_STREAM_WAIT_VALUE_EQ));
  ok(cuMemcpyHtoDAsync(memory, &pinned[2], 4, s));
  ok(cuStreamWriteValue32(s, at(&pinned[1]), 1, 0));
  pinned[2] = 5;
  go = 1;
  while (done != 1) std::this_thread::yield();
  pinned[2] = 6;
  ok(cuMemcpyDtoDAsync(other_memory, memory, 4, non_blocking));
  EXPECT_EQ(word_at(other_memory), 5U);
}

TEST_P(CudaLegal, AGraphReadsItsSourceAtEachLaunch) {
  CUgraphExec exec = instantiate(capture(s, [&] { ok(cuMemcpyHtoDAsync(memory, pinned, 4, s)); }));
  for (*pinned = 1; *pinned < 3; ++*pinned) {
    // Launches of one executable follow each other, on whatever stream.
    ok(cuGraphLaunch(exec, s));
    ok(cuGraphLaunch(exec, non_blocking));
    EXPECT_EQ(word_at(memory), *pinned);
  }
}

TEST_P(CudaLegal, AUserObjectsDestructorMayReuseTheGraphsSource) {
  static std::atomic<bool> destroyed;
  destroyed = false;
  CUgraph graph = capture(s, [&] { ok(cuMemcpyHtoDAsync(memory, pinned, 4, s)); });
  CUuserObject object = nullptr;
  ok(cuUserObjectCreate(
      &object, pinned, [](void* word) { *static_cast<unsigned*>(word) = 6, destroyed = true; }, 1,
      CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  ok(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
  *pinned = 5;
  launch_once(graph, s);
  while (!destroyed) std::this_thread::yield();
  EXPECT_EQ(word_at(memory), 5U);
}

}  // namespace gpumock::cuda_tests::legal
