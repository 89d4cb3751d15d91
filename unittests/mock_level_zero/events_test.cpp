// Event pools, events and timestamps.
#include <unistd.h>

#include <ctime>

#include "unittests/mock_level_zero/support.hpp"

namespace gpumock::level_zero::tests {
namespace {

class LevelZeroEvents : public FakeTest {};

TEST_F(LevelZeroEvents, CreationChecksItsArguments) {
  Rig rig;
  ze_event_pool_handle_t pool = nullptr;
  const auto create_pool = [&](ze_event_pool_flags_t flags, uint32_t events) {
    const ze_event_pool_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, flags, events};
    return zeEventPoolCreate(rig.context, &desc, 0, nullptr, &pool);
  };
  EXPECT_REFUSED(INVALID_SIZE, create_pool(0, 0));
  EXPECT_REFUSED(INVALID_ENUMERATION, create_pool(0x10, 1));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeEventPoolCreate(rig.context, nullptr, 0, nullptr, &pool));

  pool = rig.pool();
  ze_event_handle_t event = nullptr;
  const auto create_event = [&](uint32_t index, uint32_t signal, uint32_t wait) {
    const ze_event_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, index, signal, wait};
    return zeEventCreate(pool, &desc, &event);
  };
  EXPECT_REFUSED(INVALID_ARGUMENT, create_event(4, 0, 0));
  EXPECT_REFUSED(INVALID_ENUMERATION, create_event(0, 8, 0));
  EXPECT_REFUSED(INVALID_ENUMERATION, create_event(0, 0, 8));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeEventCreate(pool, nullptr, &event));
  EXPECT_OK(zeEventDestroy(rig.disown(rig.event(pool, {.index = 3}))));
  rig.event(pool, {.index = 3});
  EXPECT_FINDING("invalid-call", rig.event(pool, {.index = 3}));
}

TEST_F(LevelZeroEvents, TheHostAndTheDeviceBothSignalAndReset) {
  Rig rig;
  ze_event_handle_t event = rig.event();
  EXPECT_CODE(NOT_READY, zeEventQueryStatus(event));
  EXPECT_CODE(NOT_READY, zeEventHostSynchronize(event, 1000));
  EXPECT_OK(zeEventHostSignal(event));
  EXPECT_OK(zeEventHostSignal(event));
  EXPECT_OK(zeEventHostSynchronize(event, 0));
  EXPECT_OK(zeEventHostReset(event));
  EXPECT_CODE(NOT_READY, zeEventQueryStatus(event));

  ze_command_list_handle_t list = rig.immediate();
  EXPECT_OK(zeCommandListAppendSignalEvent(list, event));
  EXPECT_OK(zeEventHostSynchronize(event, forever));
  EXPECT_OK(zeCommandListAppendEventReset(list, event));
  rig.finish(list);
  EXPECT_CODE(NOT_READY, zeEventQueryStatus(event));
  if (survives_null_handles()) {
    EXPECT_REFUSED(INVALID_NULL_HANDLE, zeCommandListAppendSignalEvent(list, nullptr));
    EXPECT_REFUSED(INVALID_NULL_HANDLE, zeCommandListAppendEventReset(list, nullptr));
    EXPECT_REFUSED(INVALID_NULL_POINTER, zeCommandListAppendWaitOnEvents(list, 1, nullptr));
  }
}

TEST_F(LevelZeroEvents, AWaitHoldsUpEveryLaterCommand) {
  set_option("schedule", "eager");
  Rig rig;
  ze_command_list_handle_t list = rig.immediate();
  ze_event_handle_t go = rig.event();
  int* first = rig.host();
  int* second = rig.host();
  fill(list, first, 1, {.wait = go});
  fill(list, second, 2);
  EXPECT_EQ(first[0] + second[0], 0);
  EXPECT_OK(zeEventHostSignal(go));
  rig.finish(list);
  EXPECT_EQ(first[0] + second[0], 3);
}

TEST_F(LevelZeroEvents, CounterBasedOnesNameTheirLatestSignal) {
  NEEDS_NEWER_FLAGS();
  Rig rig;
  ze_event_handle_t event = rig.counter_based_event();
  EXPECT_OK(zeEventQueryStatus(event));
  ze_command_list_handle_t list = rig.in_order();
  int* memory = rig.host();
  for (const int round : {1, 2}) {
    fill(list, memory, round, {event});
    EXPECT_OK(zeEventHostSynchronize(event, forever));
    EXPECT_EQ(memory[0], round);
  }
  EXPECT_REFUSED(UNSUPPORTED_FEATURE, zeEventHostSignal(event));
  EXPECT_REFUSED(UNSUPPORTED_FEATURE, zeEventHostReset(event));
  EXPECT_REFUSED(INVALID_ARGUMENT, zeCommandListAppendEventReset(list, event));
  EXPECT_REFUSED(INVALID_ARGUMENT, zeCommandListAppendSignalEvent(rig.immediate(), event));
  fill(list, memory, 3, {event});
  EXPECT_OK(zeEventDestroy(rig.disown(event)));
  rig.finish(list);
}

TEST_F(LevelZeroEvents, TellHowTheyWereCreated) {
  NEEDS_NEW_LOADER();
  Rig rig;
  ze_event_pool_handle_t pool = rig.pool();
  ze_event_handle_t event = rig.event(pool, {.signal = 4, .wait = 2});
  ze_event_pool_handle_t its_pool = nullptr;
  ze_context_handle_t context = nullptr;
  uint32_t values[4]{};
  EXPECT_OK(NEWER(zeEventGetEventPool)(event, &its_pool));
  EXPECT_OK(NEWER(zeEventPoolGetContextHandle)(pool, &context));
  EXPECT_OK(NEWER(zeEventPoolGetFlags)(pool, &values[0]));
  EXPECT_OK(NEWER(zeEventGetSignalScope)(event, &values[1]));
  EXPECT_OK(NEWER(zeEventGetWaitScope)(event, &values[2]));
  EXPECT_TRUE(its_pool == pool && context == rig.context);

  ze_event_counter_based_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_DESC, nullptr, 5};
  const auto create = NEWER(zeEventCounterBasedCreate);
  EXPECT_OK(create(rig.context, rig.device, &desc, &event));
  EXPECT_OK(NEWER(zeEventGetCounterBasedFlags)(event, &values[3]));
  EXPECT_EQ(Integers(values, values + 4), (Integers{ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 4, 2, 5}));
  EXPECT_OK(zeEventDestroy(event));
  EXPECT_REFUSED(INVALID_NULL_POINTER, create(rig.context, rig.device, nullptr, &event));
  desc.flags = 0x80;
  EXPECT_REFUSED(INVALID_ENUMERATION, create(rig.context, rig.device, &desc, &event));
}

TEST_F(LevelZeroEvents, PollingANewMarkerEachTimeEnds) {
  Rig rig;
  ze_command_list_handle_t list = rig.immediate();
  fill(list, rig.on_device(), 1);
  int polls = 0;
  for (bool is_idle = false; !is_idle && polls < 200; ++polls) {
    ze_event_handle_t marker = rig.event();
    barrier(list, {marker});
    is_idle = zeEventQueryStatus(marker) == ZE_RESULT_SUCCESS;
  }
  EXPECT_LT(polls, 200);
  rig.finish(list);
}

TEST_F(LevelZeroEvents, DeviceTimeKeepsUpWithTheHostsClock) {
  const auto host_now = [] {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
  };
  Rig rig;
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  EXPECT_OK(zeDeviceGetProperties(rig.device, &properties));
  const uint64_t before = host_now();
  uint64_t host_base = 0;
  uint64_t device_base = 0;
  EXPECT_OK(zeDeviceGetGlobalTimestamps(rig.device, &host_base, &device_base));
  EXPECT_TRUE(before <= host_base && host_base <= host_now());

  usleep(2000);
  const uint64_t submitted = device_base + (host_now() - host_base) / properties.timerResolution;
  auto* started = reinterpret_cast<uint64_t*>(rig.host());
  ze_command_list_handle_t list = rig.list();
  EXPECT_OK(zeCommandListAppendWriteGlobalTimestamp(list, started, nullptr, 0, nullptr));
  rig.run(list);
  EXPECT_GE(*started, submitted);
}

TEST_F(LevelZeroEvents, TimestampsFollowTheCommands) {
  Rig rig;
  ze_event_pool_handle_t pool = rig.pool(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
  ze_event_handle_t events[] = {rig.event(pool), rig.event(pool, {.index = 1})};
  auto* clock = reinterpret_cast<uint64_t*>(rig.host());
  auto* results = reinterpret_cast<ze_kernel_timestamp_result_t*>(rig.host());
  ze_kernel_timestamp_result_t first{};
  ze_kernel_timestamp_result_t second{};
  EXPECT_CODE(NOT_READY, zeEventQueryKernelTimestamp(events[0], &first));

  ze_command_list_handle_t list = rig.list();
  int* memory = rig.on_device();
  EXPECT_OK(zeCommandListAppendWriteGlobalTimestamp(list, &clock[0], nullptr, 0, nullptr));
  fill(list, memory, 1, {events[0]});
  fill(list, memory, 2, {events[1], events[0]});
  EXPECT_OK(zeCommandListAppendWriteGlobalTimestamp(list, &clock[1], nullptr, 0, nullptr));
  const size_t reversed[] = {sizeof first, 0};
  EXPECT_OK(zeCommandListAppendQueryKernelTimestamps(list, 2, events, results, reversed, nullptr, 0,
                                                     nullptr));
  ze_event_handle_t plain = rig.event();
  EXPECT_REFUSED(INVALID_SYNCHRONIZATION_OBJECT, zeEventQueryKernelTimestamp(plain, &first));
  EXPECT_REFUSED(INVALID_SYNCHRONIZATION_OBJECT,
                 zeCommandListAppendQueryKernelTimestamps(list, 1, &plain, results, nullptr,
                                                          nullptr, 0, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeEventQueryKernelTimestamp(events[0], nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeCommandListAppendWriteGlobalTimestamp(list, nullptr, nullptr, 0, nullptr));

  for (uint64_t earlier = 0; const int round : {1, 2}) {
    rig.run(list);
    EXPECT_OK(zeEventQueryKernelTimestamp(events[0], &first));
    EXPECT_OK(zeEventQueryKernelTimestamp(events[1], &second));
    const uint64_t times[] = {earlier,
                              clock[0],
                              first.global.kernelStart,
                              first.global.kernelEnd,
                              second.context.kernelStart,
                              second.context.kernelEnd,
                              clock[1]};
    EXPECT_EQ(std::ranges::adjacent_find(times, std::greater_equal{}), std::end(times)) << round;
    EXPECT_EQ(results[1].global.kernelEnd, first.global.kernelEnd);
    EXPECT_EQ(results[0].global.kernelStart, second.global.kernelStart);
    earlier = clock[1];
    for (ze_event_handle_t event : events) EXPECT_OK(zeEventHostReset(event));
  }
}

}  // namespace
}  // namespace gpumock::level_zero::tests
