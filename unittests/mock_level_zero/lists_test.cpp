// Queues, lists and fences.
#include <thread>

#include "unittests/mock_level_zero/support.hpp"

namespace gpumock::level_zero::tests {
namespace {

class LevelZeroLists : public FakeTest {};

TEST_F(LevelZeroLists, CreationChecksItsArguments) {
  Rig rig;
  ze_command_queue_handle_t queue = nullptr;
  ze_command_list_handle_t list = nullptr;
  const std::pair<ze_command_queue_desc_t, ze_result_t> rows[] = {
      {{.flags = 8}, ZE_RESULT_ERROR_INVALID_ENUMERATION},
      {{.mode = ze_command_queue_mode_t(3)}, ZE_RESULT_ERROR_INVALID_ENUMERATION},
      {{.priority = ze_command_queue_priority_t(3)}, ZE_RESULT_ERROR_INVALID_ENUMERATION},
      {{.ordinal = 2}, ZE_RESULT_ERROR_INVALID_ARGUMENT},
      {{.index = 1}, ZE_RESULT_ERROR_INVALID_ARGUMENT}};
  for (auto [desc, code] : rows) {
    desc.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC;
    EXPECT_EQ(zeCommandQueueCreate(rig.context, rig.device, &desc, &queue), code);
    EXPECT_EQ(zeCommandListCreateImmediate(rig.context, rig.device, &desc, &list), code);
    take_findings();
  }
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeCommandQueueCreate(rig.context, rig.device, nullptr, &queue));
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeCommandListCreateImmediate(rig.context, rig.device, nullptr, &list));
  ze_command_list_desc_t desc{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeCommandListCreate(rig.context, rig.device, &desc, nullptr));
  desc.commandQueueGroupOrdinal = 2;
  EXPECT_REFUSED(INVALID_ARGUMENT, zeCommandListCreate(rig.context, rig.device, &desc, &list));
  desc.flags = 0x40;
  EXPECT_REFUSED(INVALID_ENUMERATION, zeCommandListCreate(rig.context, rig.device, &desc, &list));

  ze_fence_handle_t fence = nullptr;
  const ze_fence_desc_t fence_desc{ZE_STRUCTURE_TYPE_FENCE_DESC, nullptr, 2};
  EXPECT_REFUSED(INVALID_ENUMERATION, zeFenceCreate(rig.queue(), &fence_desc, &fence));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeFenceCreate(rig.queue(), nullptr, &fence));
}

TEST_F(LevelZeroLists, OnlyClosedRegularListsOfTheQueuesGroupExecute) {
  Rig rig;
  ze_command_queue_handle_t queue = rig.queue();
  const auto execute = [&](ze_command_list_handle_t list, ze_fence_handle_t fence = nullptr) {
    return zeCommandQueueExecuteCommandLists(queue, 1, &list, fence);
  };
  ze_command_list_handle_t list = rig.list();
  EXPECT_FINDING(IsFinding("invalid-call", testing::HasSubstr("is still open")),
                 EXPECT_CODE(ERROR_INVALID_ARGUMENT, execute(list)));
  EXPECT_OK(zeCommandListClose(list));
  EXPECT_OK(execute(list));
  EXPECT_REFUSED(INVALID_ARGUMENT, zeCommandListAppendBarrier(list, nullptr, 0, nullptr));
  EXPECT_REFUSED(INVALID_SYNCHRONIZATION_OBJECT, execute(list, rig.fence(rig.queue())));
  EXPECT_REFUSED(INVALID_SIZE, zeCommandQueueExecuteCommandLists(queue, 0, &list, nullptr));
  EXPECT_REFUSED(INVALID_COMMAND_LIST_TYPE, execute(rig.immediate()));
  ze_command_list_handle_t copier = rig.list(0, 1);
  EXPECT_OK(zeCommandListClose(copier));
  EXPECT_REFUSED(INVALID_COMMAND_LIST_TYPE, execute(copier));
  if (survives_null_handles()) {
    EXPECT_REFUSED(INVALID_NULL_POINTER,
                   zeCommandQueueExecuteCommandLists(queue, 1, nullptr, nullptr));
  }
}

TEST_F(LevelZeroLists, ARegularListRunsOnlyWhenExecutedAndAgainUntilItIsReset) {
  Rig rig;
  int* source = rig.host();
  int* result = rig.host();
  ze_command_list_handle_t list = rig.list();
  copy(list, result, source);
  EXPECT_EQ(pending_commands(), 0U);
  for (const int round : {1, 2}) {
    source[0] = round;
    rig.run(list);
    EXPECT_EQ(result[0], round);
  }
  EXPECT_OK(zeCommandListReset(list));
  fill(list, source, 9);
  rig.run(list);
  EXPECT_TRUE(source[0] == 9 && result[0] == 2);
}

TEST_F(LevelZeroLists, AFenceFollowsItsExecution) {
  Rig rig;
  ze_command_queue_handle_t queue = rig.queue();
  EXPECT_OK(zeFenceQueryStatus(rig.fence(queue, ZE_FENCE_FLAG_SIGNALED)));
  ze_fence_handle_t fence = rig.fence(queue);
  EXPECT_CODE(NOT_READY, zeFenceQueryStatus(fence));
  EXPECT_CODE(NOT_READY, zeFenceHostSynchronize(fence, 1000));

  int* memory = rig.host();
  ze_event_handle_t go = rig.event();
  ze_command_list_handle_t list = rig.list();
  fill(list, memory, 4, {.wait = go});
  EXPECT_OK(zeCommandListClose(list));
  EXPECT_OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
  EXPECT_CODE(NOT_READY, zeFenceHostSynchronize(fence, 1000));
  EXPECT_CODE(NOT_READY, zeCommandQueueSynchronize(queue, 0));
  EXPECT_CODE(NOT_READY, zeCommandQueueSynchronize(queue, 1000));
  EXPECT_OK(zeEventHostSignal(go));
  EXPECT_OK(zeFenceHostSynchronize(fence, forever));
  EXPECT_EQ(integers_at(memory), Integers(count, 4));
  EXPECT_OK(zeCommandQueueSynchronize(queue, 0));
  EXPECT_OK(zeFenceReset(fence));
  EXPECT_CODE(NOT_READY, zeFenceQueryStatus(fence));
}

TEST_F(LevelZeroLists, AThreadMayWaitBeforeAnotherSubmits) {
  Rig rig;
  ze_command_queue_handle_t queue = rig.queue();
  ze_fence_handle_t fence = rig.fence(queue);
  ze_event_handle_t done = rig.event();
  int* memory = rig.host();
  ze_command_list_handle_t list = rig.list();
  fill(list, memory, 4, {done});
  EXPECT_OK(zeCommandListClose(list));
  // A fence does not wait for a submission.
  EXPECT_RAISES("invalid-call", NOT_READY, zeFenceHostSynchronize(fence, forever));
  std::thread submitter([&] {
    while (call_count("zeEventHostSynchronize") == 0) std::this_thread::yield();
    EXPECT_OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
  });
  EXPECT_OK(zeEventHostSynchronize(done, forever));
  submitter.join();
  EXPECT_EQ(memory[0], 4);
}

TEST_F(LevelZeroLists, ASynchronousQueueWaitsAsItExecutes) {
  Rig rig;
  int* memory = rig.host();
  ze_command_list_handle_t lists[] = {rig.list(), rig.list()};
  for (const int i : {0, 1}) {
    fill(lists[i], memory, i + 1);
    EXPECT_OK(zeCommandListClose(lists[i]));
  }
  EXPECT_OK(zeCommandQueueExecuteCommandLists(
      rig.queue({.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS}), 2, lists, nullptr));
  EXPECT_EQ(memory[0], 2);
}

TEST_F(LevelZeroLists, ARangesBarrierOrdersCommands) {
  Rig rig;
  ze_command_list_handle_t list = rig.list();
  int* memory = rig.host();
  const void* ranges[] = {memory};
  fill(list, memory, 1);
  EXPECT_OK(zeCommandListAppendMemoryRangesBarrier(list, 1, &size, ranges, nullptr, 0, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeCommandListAppendMemoryRangesBarrier(
                                           list, 1, nullptr, ranges, nullptr, 0, nullptr));
  fill(list, memory, 2);
  rig.run(list);
  EXPECT_EQ(memory[0], 2);
}

TEST_F(LevelZeroLists, AFailedCommandLosesTheDeviceForWhatFollowsIt) {
  Rig rig;
  set_option("fail-command", "fill@1");
  ze_command_queue_handle_t queue = rig.queue();
  ze_command_list_handle_t list = rig.list();
  fill(list, rig.host(), 1);
  ze_event_handle_t done = rig.event();
  barrier(list, {done});
  EXPECT_OK(zeCommandListClose(list));
  EXPECT_OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
  EXPECT_CODE(ERROR_DEVICE_LOST, zeEventHostSynchronize(done, forever));
  EXPECT_EQ(rig.read(rig.on_device()), Integers(count));
  EXPECT_CODE(ERROR_DEVICE_LOST, zeCommandQueueSynchronize(queue, forever));
}

TEST_F(LevelZeroLists, ALostDeviceStaysLostButLetsGoOfItsObjects) {
  Rig rig;
  ze_command_queue_handle_t queue = rig.queue();
  set_option("lose-device", "zeCommandQueueSynchronize");
  EXPECT_CODE(ERROR_DEVICE_LOST, zeCommandQueueSynchronize(queue, forever));
  EXPECT_CODE(ERROR_DEVICE_LOST, zeContextGetStatus(rig.context));
  EXPECT_CODE(ERROR_DEVICE_LOST, zeDeviceGetStatus(rig.device));
}

TEST_F(LevelZeroLists, AnImmediateListRunsRegularOnes) {
  NEEDS_NEW_LOADER();
  Rig rig;
  int* memory = rig.on_device();
  int* result = rig.host();
  ze_command_list_handle_t lists[] = {rig.list(), rig.list()};
  fill(lists[0], memory, 6);
  copy(lists[1], result, memory);
  ze_command_list_handle_t immediate = rig.immediate();
  const auto append = NEWER(zeCommandListImmediateAppendCommandListsExp);
  EXPECT_REFUSED(INVALID_ARGUMENT, append(immediate, 2, lists, nullptr, 0, nullptr));
  EXPECT_REFUSED(INVALID_ARGUMENT, append(lists[0], 1, lists, nullptr, 0, nullptr));
  EXPECT_REFUSED(INVALID_ARGUMENT, NEWER(zeCommandListHostSynchronize)(lists[0], 0));
  for (ze_command_list_handle_t list : lists) EXPECT_OK(zeCommandListClose(list));

  ze_event_handle_t go = rig.event();
  ze_event_handle_t done = rig.event();
  EXPECT_OK(append(immediate, 2, lists, done, 1, &go));
  EXPECT_CODE(NOT_READY, NEWER(zeCommandListHostSynchronize)(immediate, 1000));
  EXPECT_OK(zeEventHostSignal(go));
  EXPECT_OK(zeEventHostSynchronize(done, forever));
  EXPECT_EQ(std::exchange(result[0], 0), 6);
  EXPECT_OK(NEWER(zeCommandListImmediateAppendCommandListsWithParameters)(
      immediate, 1, &lists[1], nullptr, nullptr, 0, nullptr));
  EXPECT_OK(NEWER(zeCommandListHostSynchronize)(immediate, forever));
  EXPECT_EQ(result[0], 6);
}

TEST_F(LevelZeroLists, AHostFunctionRunsInItsPlace) {
  Rig rig;
  int* memory = rig.host();
  int* result = rig.host();
  ze_command_list_handle_t list = rig.list();
  const auto append = BY_NAME(zeCommandListAppendHostFunction);
  const auto increment = [](void* value) { ++*static_cast<int*>(value); };
  fill(list, memory, 1);
  barrier(list);
  EXPECT_OK(append(list, increment, memory, nullptr, nullptr, 0, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, append(list, nullptr, memory, nullptr, nullptr, 0, nullptr));
  copy(list, result, memory);
  rig.run(list);
  EXPECT_EQ(result[0], 2);
}

TEST_F(LevelZeroLists, TellHowTheyWereCreated) {
  Rig rig;
  const ze_command_queue_desc_t desc{.ordinal = 1,
                                     .flags = ZE_COMMAND_QUEUE_FLAG_EXPLICIT_ONLY,
                                     .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
                                     .priority = ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW};
  void* queue = rig.queue(desc);
  void* immediate = rig.immediate(desc);
  ze_command_list_handle_t regular = rig.list(ZE_COMMAND_LIST_FLAG_EXPLICIT_ONLY);
  const std::tuple<const char*, void*, uint32_t> rows[] = {
      {"zeCommandQueueGetOrdinal", queue, 1},
      {"zeCommandQueueGetIndex", queue, 0},
      {"zeCommandQueueGetFlags", queue, desc.flags},
      {"zeCommandQueueGetMode", queue, desc.mode},
      {"zeCommandQueueGetPriority", queue, desc.priority},
      {"zeCommandListGetOrdinal", immediate, 1},
      {"zeCommandListImmediateGetIndex", immediate, 0},
      {"zeCommandListImmediateGetFlags", immediate, desc.flags},
      {"zeCommandListImmediateGetMode", immediate, desc.mode},
      {"zeCommandListImmediateGetPriority", immediate, desc.priority},
      {"zeCommandListGetFlags", regular, ZE_COMMAND_LIST_FLAG_EXPLICIT_ONLY}};
  for (const auto& [name, handle, expected] : rows) {
    SCOPED_TRACE(name);
    const auto query = reinterpret_cast<ze_result_t (*)(void*, uint32_t*)>(function_by_name(name));
    uint32_t answer = 99;
    EXPECT_OK(query(handle, &answer));
    EXPECT_EQ(answer, expected);
    EXPECT_REFUSED(INVALID_NULL_POINTER, query(handle, nullptr));
    if (std::string_view(name).starts_with("zeCommandListImmediate")) {
      EXPECT_REFUSED(INVALID_ARGUMENT, query(regular, &answer));
    }
  }
  ze_bool_t is_immediate = 1;
  EXPECT_OK(BY_NAME(zeCommandListIsImmediate)(regular, &is_immediate));
  EXPECT_FALSE(is_immediate);
  if (!has_new_loader()) return;
  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;
  EXPECT_OK(NEWER(zeCommandListGetDeviceHandle)(regular, &device));
  EXPECT_OK(NEWER(zeCommandListGetContextHandle)(regular, &context));
  EXPECT_TRUE(device == rig.device && context == rig.context);
}

TEST_F(LevelZeroLists, ABarrierMayWaitForASignalOfItsOwnList) {
  Rig rig;
  ze_event_handle_t filled = rig.event(nullptr, {.signal = ZE_EVENT_SCOPE_FLAG_HOST});
  int* memory = rig.on_device();
  int* result = rig.host();
  ze_command_list_handle_t list = rig.list();
  fill(list, memory, 3);
  EXPECT_OK(zeCommandListAppendSignalEvent(list, filled));
  barrier(list, {.wait = filled});
  copy(list, result, memory);
  rig.run(list);
  EXPECT_EQ(integers_at(result), Integers(count, 3));
}

TEST_F(LevelZeroLists, AMutableListRunsWithItsLatestArguments) {
  NEEDS_NEW_LOADER();
  NEEDS_SPIRV();
  Rig rig;
  const OneValue is_mutable{ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC};
  const ze_command_list_desc_t desc{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, &is_mutable};
  ze_command_list_handle_t list = nullptr;
  EXPECT_OK(zeCommandListCreate(rig.context, rig.device, &desc, &list));
  int* values = rig.host();
  std::fill_n(values, count, 1);
  const OneValue arguments_only{ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_ID_EXP_DESC, nullptr,
                                ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_ARGUMENTS};
  uint64_t id = 0;
  EXPECT_OK(NEWER(zeCommandListGetNextCommandIdExp)(list, &arguments_only, &id));
  launch_scale(list, rig.kernel("scale"), values, 2);
  rig.run(list);
  const int factor = 5;
  Mutation<MutatedArgument> argument{
      ZE_STRUCTURE_TYPE_MUTABLE_KERNEL_ARGUMENT_EXP_DESC, nullptr, id, {1, sizeof factor, &factor}};
  OneValue update{ZE_STRUCTURE_TYPE_MUTABLE_COMMANDS_EXP_DESC, &argument};
  EXPECT_OK(NEWER(zeCommandListUpdateMutableCommandsExp)(list, &update));
  Mutation<ze_group_size_t> sizes{
      ZE_STRUCTURE_TYPE_MUTABLE_GROUP_SIZE_EXP_DESC, nullptr, id, {1, 1, 1}};
  update.pNext = &sizes;
  EXPECT_REFUSED(INVALID_ARGUMENT, NEWER(zeCommandListUpdateMutableCommandsExp)(list, &update));
  rig.run(list);
  EXPECT_EQ(integers_at(values), Integers(count, 10));
  EXPECT_OK(zeCommandListDestroy(list));
}

}  // namespace
}  // namespace gpumock::level_zero::tests
