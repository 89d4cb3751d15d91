// Kinds of bugs, each with its repaired twin, and legal code that looks like them.
#include <gpumock/pool.h>
#include <gpumock/sweep.hpp>

#include "unittests/mock_level_zero/support.hpp"
#include "unittests/support/bug_kinds.hpp"
#include "unittests/support/severities.hpp"

namespace gpumock::level_zero::tests {
namespace {

using gpumock::tests::check_bug_kind;
using gpumock::tests::check_legal;

class LevelZeroBugs : public FakeTest {};
class LevelZeroLegalCode : public FakeTest {};

void execute(ze_command_queue_handle_t queue, ze_command_list_handle_t list,
             ze_fence_handle_t fence = nullptr) {
  EXPECT_OK(zeCommandListClose(list));
  EXPECT_OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
}

TEST_F(LevelZeroBugs, AnEventLeaksInEachTurnOfALoop) {
  check_bug_kind({"leak"}, [](bool buggy) {
    Rig rig;
    ze_event_pool_handle_t pool = rig.pool();
    if (buggy) allow_leak(rig.disown(pool));
    for (uint32_t index = 0; index < 3; ++index) {
      ze_event_handle_t event = rig.event(pool, {.index = index});
      if (buggy) rig.disown(event);
    }
  });
}

TEST_F(LevelZeroBugs, ALeakIsCountedAndNamesWhatItKeepsAlive) {
  set_option("stacks", "on");
  {
    Rig rig;
    for (int turn = 0; turn < 3; ++turn) rig.disown(rig.immediate());
  }
  const std::vector<Finding> leaks = take_leaks();
  ASSERT_EQ(leaks.size(), 1U);
  EXPECT_EQ(leaks[0].count, 3U);
  EXPECT_NE(leaks[0].message.find("it keeps ze_context_handle_t"), std::string::npos);
  for (const Frame& frame : leaks[0].stacks.at(0).frames) {
    EXPECT_EQ(frame.library.find("libze_"), std::string::npos) << frame.library;
  }
}

// Returns early if a call fails.
void upload(Rig& rig, ze_command_list_handle_t list, bool buggy) {
  const ze_device_mem_alloc_desc_t desc{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  const Integers source(count);
  void* memory = nullptr;
  if (zeMemAllocDevice(rig.context, &desc, size, 0, rig.device, &memory) != ZE_RESULT_SUCCESS)
    return;
  const ze_result_t copied =
      zeCommandListAppendMemoryCopy(list, memory, source.data(), size, nullptr, 0, nullptr);
  if (copied != ZE_RESULT_SUCCESS && buggy) return;
  zeMemFree(rig.context, memory);
}

TEST_F(LevelZeroBugs, MemoryLeaksWhenItsCopyFails) {
  Rig rig;
  ze_command_list_handle_t list = rig.immediate({.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS});
  EXPECT_TRUE(sweep_faults([&] { upload(rig, list, false); }));
  const testing::AssertionResult swept = sweep_faults([&] { upload(rig, list, true); });
  EXPECT_FALSE(swept);
  for (const char* part : {"zeCommandListAppendMemoryCopy", "leak"}) {
    EXPECT_NE(std::string(swept.message()).find(part), std::string::npos) << swept.message();
  }
}

TEST_F(LevelZeroBugs, AnObjectIsDestroyedTwiceAndThenUsed) {
  if (wraps_handles()) GTEST_SKIP() << "the loader frees its wrapper with the object";
  check_bug_kind({"double-release", "use-after-release"}, [](bool buggy) {
    Rig rig;
    ze_command_queue_handle_t queue = rig.disown(rig.queue());
    if (buggy) EXPECT_OK(zeCommandQueueDestroy(queue));
    EXPECT_EQ(zeCommandQueueSynchronize(queue, forever) != ZE_RESULT_SUCCESS, buggy);
    EXPECT_EQ(zeCommandQueueDestroy(queue) != ZE_RESULT_SUCCESS, buggy);
  });
}

TEST_F(LevelZeroBugs, AParentIsDestroyedBeforeItsChild) {
  NEEDS_SPIRV();
  for (const int kind : {0, 1, 2}) {
    check_bug_kind({"destroyed-in-use"}, [kind](bool buggy) {
      Rig rig;
      ze_event_pool_handle_t pool = rig.pool();
      ze_command_queue_handle_t queue = rig.queue();
      ze_module_handle_t module = rig.module();
      rig.event(pool);
      rig.fence(queue);
      rig.kernel("scale", module);
      if (!buggy) return;
      EXPECT_OK(kind == 0   ? zeEventPoolDestroy(rig.disown(pool))
                : kind == 1 ? zeCommandQueueDestroy(rig.disown(queue))
                            : zeModuleDestroy(rig.disown(module)));
    });
  }
}

TEST_F(LevelZeroBugs, SomethingEndsWhileWorkNeedsIt) {
  NEEDS_SPIRV();
  for (int kind = 0; kind < 7; ++kind) {
    SCOPED_TRACE(kind);
    check_bug_kind({"destroyed-in-use"}, [kind](bool buggy) {
      Rig rig;
      ze_command_queue_handle_t queue = rig.queue();
      ze_command_list_handle_t list = rig.list();
      ze_fence_handle_t fence = rig.fence(queue);
      ze_event_handle_t event = rig.event();
      ze_kernel_handle_t kernel = rig.kernel("scale");
      int* memory = rig.on_device();
      launch_scale(list, kernel, memory, 2, {event});
      execute(queue, list, fence);
      if (!buggy) EXPECT_OK(zeEventHostSynchronize(event, forever));
      if (kind == 0) EXPECT_OK(zeMemFree(rig.context, rig.disown(memory)));
      if (kind == 1) EXPECT_OK(zeEventHostReset(event));
      if (kind == 2) EXPECT_OK(zeEventDestroy(rig.disown(event)));
      if (kind == 3) EXPECT_OK(zeCommandListReset(list));
      if (kind == 4) EXPECT_OK(zeCommandListDestroy(rig.disown(list)));
      if (kind == 5) EXPECT_OK(zeKernelDestroy(rig.disown(kernel)));
      if (kind == 6) EXPECT_OK(zeFenceDestroy(rig.disown(fence)));
      if (buggy) EXPECT_OK(zeCommandQueueSynchronize(queue, forever));
    });
  }
}

TEST_F(LevelZeroBugs, AnEventIsResetWhileABarrierWaitsOnIt) {
  check_bug_kind({"destroyed-in-use"}, [](bool buggy) {
    Rig rig;
    ze_command_list_handle_t waiter = rig.immediate();
    ze_event_handle_t event = rig.event();
    fill(rig.immediate(), rig.on_device(), 1, {event});
    barrier(waiter, {.wait = event});
    EXPECT_OK(zeEventHostSynchronize(event, forever));
    if (!buggy) rig.finish(waiter);
    EXPECT_OK(zeEventHostReset(event));
    rig.finish(waiter);
  });
}

TEST_F(LevelZeroBugs, ObjectsOfTwoContextsAreMixed) {
  for (const int kind : {0, 1, 2}) {
    check_bug_kind({"wrong-context"}, [kind](bool buggy) {
      Rig rig;
      Rig other;
      Rig& maker = buggy ? other : rig;
      if (kind == 0) EXPECT_OK(zeMemFree(rig.context, maker.disown(maker.host())));
      if (kind == 1) rig.run(maker.list());
      if (kind == 2) barrier(rig.list(), {maker.event()});
    });
  }
}

TEST_F(LevelZeroBugs, AListIsUsedAfterItsContext) {
  check_bug_kind({"use-after-release"}, [](bool buggy) {
    Rig rig;
    ze_command_list_handle_t list = rig.list();
    if (buggy) EXPECT_OK(zeContextDestroy(rig.disown(rig.context)));
    EXPECT_EQ(zeCommandListAppendBarrier(list, nullptr, 0, nullptr) != ZE_RESULT_SUCCESS, buggy);
  });
}

TEST_F(LevelZeroBugs, AKernelsArgumentIsFreedBeforeTheLaunch) {
  NEEDS_SPIRV();
  for (const bool after_recording : {false, true}) {
    check_bug_kind({"use-after-release"}, [after_recording](bool buggy) {
      Rig rig;
      int* memory = rig.on_device();
      ze_kernel_handle_t kernel = rig.kernel("scale");
      ze_command_list_handle_t list = rig.list();
      launch_scale(after_recording ? list : rig.list(), kernel, memory, 2);
      if (buggy) EXPECT_OK(zeMemFree(rig.context, rig.disown(memory)));
      const ze_group_count_t one{1, 1, 1};
      if (!after_recording) {
        EXPECT_OK(zeCommandListAppendLaunchKernel(list, kernel, &one, nullptr, 0, nullptr));
      }
      rig.run(list);
    });
  }
}

TEST_F(LevelZeroBugs, CommandsOfOneListHaveNoBarrierBetweenThem) {
  for (const bool is_immediate : {false, true}) {
    check_bug_kind({"race"}, [is_immediate](bool buggy) {
      Rig rig;
      ze_command_list_handle_t list = is_immediate ? rig.immediate() : rig.list();
      int* memory = rig.on_device();
      fill(list, memory, 1);
      if (!buggy) barrier(list);
      copy(list, rig.host(), memory);
      is_immediate ? rig.finish(list) : rig.run(list);
    });
  }
}

TEST_F(LevelZeroBugs, ABarrierThatNamesEventsIsTakenToWaitForEverything) {
  check_bug_kind({"race"}, [](bool buggy) {
    Rig rig;
    ze_command_list_handle_t list = rig.list();
    ze_event_handle_t named = rig.event();
    int* memory = rig.on_device();
    fill(list, rig.on_device(), 1, {named});
    fill(list, memory, 1);
    barrier(list, {.wait = buggy ? named : nullptr});
    copy(list, rig.host(), memory);
    rig.run(list);
  });
}

TEST_F(LevelZeroBugs, AnEventIsSignalledAgainWithoutAReset) {
  check_bug_kind({"race"}, [](bool buggy) {
    Rig rig;
    ze_command_list_handle_t producer = rig.immediate();
    ze_command_list_handle_t consumer = rig.immediate();
    ze_event_handle_t ready = rig.event();
    int* memory = rig.on_device();
    for (const int round : {1, 2}) {
      fill(producer, memory, round, {ready});
      copy(consumer, rig.host(), memory, {.wait = ready});
      rig.finish(consumer);
      rig.finish(producer);
      if (!buggy) EXPECT_OK(zeEventHostReset(ready));
    }
  });
}

TEST_F(LevelZeroBugs, ASourceIsOverwrittenInFlight) {
  for (const bool is_immediate : {false, true}) {
    check_bug_kind({"host-memory-changed"}, [is_immediate](bool buggy) {
      Rig rig;
      ze_command_list_handle_t list = is_immediate ? rig.immediate() : rig.list();
      ze_event_handle_t done = rig.event();
      int* source = rig.host();
      copy(list, rig.on_device(), source, {done});
      if (!is_immediate) execute(rig.queue(), list);
      if (!buggy) EXPECT_OK(zeEventHostSynchronize(done, forever));
      source[3] = 1;
      EXPECT_OK(zeEventHostSynchronize(done, forever));
    });
  }
}

TEST_F(LevelZeroBugs, NothingSignalsWhatIsWaitedFor) {
  set_option("deadlock-ms", "20");
  check_bug_kind({"deadlock"}, [](bool buggy) {
    Rig rig;
    ze_command_queue_handle_t queue = rig.queue();
    ze_command_list_handle_t list = rig.list();
    ze_fence_handle_t fence = rig.fence(queue);
    ze_event_handle_t go = rig.event();
    fill(list, rig.on_device(), 1, {.wait = go});
    if (!buggy) EXPECT_OK(zeEventHostSignal(go));
    execute(queue, list, fence);
    EXPECT_EQ(zeFenceHostSynchronize(fence, forever),
              buggy ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS);
    EXPECT_OK(zeEventHostSignal(go));
    EXPECT_OK(zeCommandQueueSynchronize(queue, forever));
  });
}

TEST_F(LevelZeroBugs, ADeadlockNamesItsChain) {
  set_option("deadlock-ms", "20");
  Rig rig;
  ze_command_list_handle_t list = rig.immediate();
  ze_event_handle_t go = rig.event();
  ze_event_handle_t done = rig.event();
  label(go, "go");
  fill(list, rig.on_device(), 1, {done, go});
  EXPECT_FINDING(IsFinding("deadlock", testing::ContainsRegex("the fill on .* \"go\"")),
                 zeEventHostSynchronize(done, forever));
  EXPECT_OK(zeEventHostSignal(go));
  EXPECT_OK(zeEventHostSynchronize(done, forever));
}

TEST_F(LevelZeroLegalCode, ASourceIsFilledAfterRecordingOrBeforeItsEvent) {
  check_legal([] {
    Rig rig;
    Integers source(count);
    int* memory = rig.on_device();
    ze_command_list_handle_t list = rig.list();
    copy(list, memory, source.data());
    EXPECT_OK(zeCommandListClose(list));
    for (const int round : {1, 2}) {
      source[0] = round;
      rig.run(list);
      EXPECT_EQ(rig.read(memory), source);
    }
    ze_event_handle_t filled = rig.event();
    list = rig.immediate();
    copy(list, memory, source.data(), {.wait = filled});
    source[0] = 3;
    EXPECT_OK(zeEventHostSignal(filled));
    rig.finish(list);
    EXPECT_EQ(rig.read(memory), source);
  });
}

TEST_F(LevelZeroLegalCode, UnorderedCommandsTouchDisjointBytesOrOnlyRead) {
  check_legal([] {
    Rig rig;
    ze_command_list_handle_t list = rig.immediate();
    int* source = rig.host();
    int* memory = rig.on_device(200 * size);
    for (size_t part = 0; part < 200; ++part) copy(list, memory + part * count, source);
    rig.finish(list);
  });
}

TEST_F(LevelZeroLegalCode, TheHostOrdersTwoListsByPolling) {
  check_legal([] {
    Rig rig;
    ze_command_queue_handle_t queue = rig.queue();
    ze_fence_handle_t fence = rig.fence(queue);
    ze_event_handle_t event = rig.event();
    int* memory = rig.on_device();
    int* result = rig.host();
    fill(rig.immediate(), memory, 5, {event});
    while (zeEventQueryStatus(event) == ZE_RESULT_NOT_READY) {
    }
    ze_command_list_handle_t list = rig.list();
    copy(list, result, memory);
    fill(list, rig.on_device(), 1);
    execute(queue, list, fence);
    while (zeFenceQueryStatus(fence) == ZE_RESULT_NOT_READY) {
    }
    EXPECT_EQ(result[0], 5);
  });
}

TEST_F(LevelZeroLegalCode, AFreeWaitsOrDefersIfItIsAskedTo) {
  for (const uint32_t policy : {ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE,
                                ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE}) {
    check_legal([policy] {
      Rig rig;
      ze_command_list_handle_t list = rig.immediate();
      int* memory = rig.on_device();
      int* result = rig.host();
      ze_event_handle_t unrelated = rig.event();
      fill(list, memory, 5);
      barrier(list);
      copy(list, result, memory);
      barrier(list, {.wait = unrelated});
      const ze_memory_free_ext_desc_t desc{ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC, nullptr, policy};
      EXPECT_OK(zeMemFreeExt(rig.context, &desc, rig.disown(memory)));
      EXPECT_OK(zeEventHostSignal(unrelated));
      rig.finish(list);
      EXPECT_EQ(result[0], 5);
    });
  }
}

TEST_F(LevelZeroLegalCode, AnEarlierCommandOrAHostFunctionWritesTheSource) {
  check_legal([] {
    Rig rig;
    ze_command_list_handle_t list = rig.immediate();
    int* source = rig.host();
    int* memory = rig.on_device();
    fill(list, source, 1);
    barrier(list);
    EXPECT_OK(BY_NAME(zeCommandListAppendHostFunction)(
        list, [](void* value) { ++*static_cast<int*>(value); }, source, nullptr, nullptr, 0,
        nullptr));
    copy(list, memory, source);
    rig.finish(list);
    EXPECT_EQ(rig.read(memory)[0], 2);
  });
}

TEST_F(LevelZeroLegalCode, AHostVisibleSignalFollowsTheCommandsBeforeIt) {
  check_legal([] {
    Rig rig;
    ze_command_list_handle_t list = rig.immediate();
    ze_event_handle_t done = rig.event(nullptr, {.signal = ZE_EVENT_SCOPE_FLAG_HOST});
    int* memory = rig.host();
    fill(list, memory, 1);
    EXPECT_OK(zeCommandListAppendSignalEvent(list, done));
    EXPECT_OK(zeEventHostSynchronize(done, forever));
    EXPECT_EQ(memory[0], 1);
  });
}

// Each list resets the event that it waited for, and all its runs are submitted before the other's.
TEST_F(LevelZeroLegalCode, TwoListsHandWorkBackAndForth) {
  for (const bool consumer_first : {false, true}) {
    check_legal([consumer_first] {
      Rig rig;
      ze_event_handle_t full = rig.event();
      ze_event_handle_t empty = rig.event();
      int* memory = rig.on_device();
      int* result = rig.host();
      ze_command_list_handle_t lists[] = {rig.list(), rig.list()};
      fill(lists[0], memory, 7, {full});
      barrier(lists[0], {.wait = empty});
      EXPECT_OK(zeCommandListAppendEventReset(lists[0], empty));
      barrier(lists[1], {.wait = full});
      EXPECT_OK(zeCommandListAppendEventReset(lists[1], full));
      copy(lists[1], result, memory, {empty});
      if (consumer_first) std::swap(lists[0], lists[1]);
      ze_command_queue_handle_t queues[] = {rig.queue(), rig.queue()};
      for (const int side : {0, 0, 0, 1, 1, 1}) execute(queues[side], lists[side]);
      for (const auto& queue : queues) EXPECT_OK(zeCommandQueueSynchronize(queue, forever));
      EXPECT_EQ(result[0], 7);
    });
  }
}

TEST_F(LevelZeroBugs, APoolTakesABlockBackAfterItsListIsClosedAndBeforeItIsExecuted) {
  check_bug_kind({"use-after-release"}, [](bool buggy) {
    Rig rig;
    int* block = rig.on_device(4 * size) + count;
    gpumock_pool_hand_out(&rig, block, size);
    ze_command_list_handle_t list = rig.list();
    fill(list, block, 1);
    if (buggy) EXPECT_OK(zeCommandListClose(list));
    gpumock_pool_take_back(&rig, block);
    rig.run(list);
    gpumock_pool_destroy(&rig);
  });
}

TEST_F(LevelZeroBugs, AKernelOverrunsAPoolsBlock) {
  NEEDS_SPIRV();
  check_bug_kind({"out-of-bounds"}, [](bool buggy) {
    Rig rig;
    int* block = rig.shared(4 * size);
    gpumock_pool_hand_out(&rig, block, buggy ? size - 4 : size);
    ze_command_list_handle_t list = rig.immediate();
    launch_scale(list, rig.kernel("scale"), block, 2);
    gpumock_pool_take_back(&rig, block);
    rig.finish(list);
    gpumock_pool_destroy(&rig);
  });
}

TEST_F(LevelZeroBugs, AMistakeThatTheCallDoesNotTellOfIsAnError) {
  NEEDS_SPIRV();
  const auto launch_without_arguments = [] {
    Rig rig;
    const ze_group_count_t groups{1, 1, 1};
    EXPECT_OK(zeCommandListAppendLaunchKernel(rig.list(), rig.kernel("scale"), &groups, nullptr, 0,
                                              nullptr));
  };
  EXPECT_THAT(gpumock::tests::verdicts_on(launch_without_arguments),
              testing::ElementsAre("error invalid-call"));
}

}  // namespace
}  // namespace gpumock::level_zero::tests
