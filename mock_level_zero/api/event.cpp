#include "core/order/in_use.hpp"
#include "core/sim/device_clock.hpp"
#include "core/sim/time_queries.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/context.hpp"
#include "mock_level_zero/objects/capture.hpp"
#include "mock_level_zero/objects/waiting.hpp"

namespace gpumock::level_zero {
namespace {

Result<> check_scopes(ze_event_scope_flags_t signal, ze_event_scope_flags_t wait) {
  TRY(require_at_most("desc->signal", signal, 0x7));
  return require_at_most("desc->wait", wait, 0x7);
}

Result<Event&> lookup_for_host_change(ze_event_handle_t handle) {
  Event& event = TRY(lookup<Event>(handle));
  REQUIRE(!event.is_counter_based(), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
          "{} is counter-based, so the host cannot change it", event.describe());
  return event;
}

Result<> await_event(Event& event, uint64_t timeout) {
  return await(TRY(event.awaited(timeout == 0)), timeout);
}

// The task that the event's timestamps are of; null if there is none.
Result<Ref<core::Task>> timed_task_of(const Ref<Event>& event) {
  REQUIRE(event->traits().has_timestamps, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
          "{} was not created with timestamps", event->describe());
  const core::Tasks tasks = TRY(event->awaited(true));
  const Result<> answer = await(tasks, 0);
  core::note_time_query(tasks, answer.ok());
  TRY(answer);
  const Ref<core::Task>& latest = event->last_signaller();
  return latest && latest->is_finished() ? latest : event->signal();
}

uint64_t on_hosts_clock(uint64_t device_ns) {
  const uint64_t host_now = core::tie_clock_to_host();
  return host_now - (core::read_device_clock() - device_ns);
}

}  // namespace

Result<> event_create(EventPool& pool, const ze_event_desc_t* desc_pointer,
                      ze_event_handle_t* output) {
  const auto& desc = TRY(given(desc_pointer, "desc"));
  auto& event = TRY(given(output, "phEvent"));
  TRY(check_scopes(desc.signal, desc.wait));
  REQUIRE_VALID(desc.index < pool.capacity, "desc->index is {}, but {} has room for {}", desc.index,
                pool.describe(), pool.capacity);
  if (const core::Object* occupant = pool.events_by_index[desc.index]) {
    report_mistake(Rule::invalid_call,
                   fmt::format("index {} of {} is still that of {}", desc.index, pool.describe(),
                               occupant->describe()),
                   {occupant});
  }
  const bool has_host_time = (pool.flags & ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP) != 0;
  const bool has_time = has_host_time || (pool.flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) != 0;
  if (has_host_time) core::tie_clock_to_host();
  event = handle_of(create<Event>(
      pool.context, &pool, desc.index,
      Event::Traits{desc.signal, desc.wait, pool.counter_flags, has_time, has_host_time}));
  return {};
}

Result<> event_counter_based_create(Context& context, ze_device_handle_t device,
                                    const ze_event_counter_based_desc_t* desc_pointer,
                                    ze_event_handle_t* output) {
  TRY(lookup_device_of(context, device));
  const auto& desc = TRY(given(desc_pointer, "desc"));
  auto& event = TRY(given(output, "phEvent"));
  TRY(require_at_most("desc->flags", desc.flags, 0x7f));
  TRY(check_scopes(desc.signal, desc.wait));
  for (const auto type : {ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_EXTERNAL_SYNC_ALLOCATION_DESC,
                          ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_EXTERNAL_AGGREGATE_STORAGE_DESC}) {
    if (TRY(find_extension(desc.pNext, type))) {
      return core::unsupported(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                               "counters in the application's memory");
    }
  }
  const bool has_host_time = (desc.flags & ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP) != 0;
  const bool has_device_time = (desc.flags & ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP) != 0;
  const bool has_time = has_host_time || has_device_time;
  REQUIRE_VALID(!has_host_time || !has_device_time,
                "desc->flags asks for both the host's and the device's timestamps");
  REQUIRE_VALID(!has_time || (desc.flags & ZE_EVENT_COUNTER_BASED_FLAG_IPC) == 0,
                "desc->flags asks for both timestamps and IPC");
  if (has_host_time) core::tie_clock_to_host();
  event = handle_of(create<Event>(
      context, nullptr, 0,
      Event::Traits{desc.signal, desc.wait, with_list_type(desc.flags), has_time, has_host_time}));
  return {};
}

Result<> event_destroy(ze_event_handle_t handle) { return destroy<Event>(handle); }

Result<> event_host_signal(ze_event_handle_t handle) {
  Event& event = TRY(lookup_for_host_change(handle));
  REQUIRE(!event.counts_for_now(), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
          "{} is signalled by an in-order immediate list; reset it first", event.describe());
  event.set_from_host();
  return {};
}

Result<> event_host_reset(ze_event_handle_t handle) {
  Event& event = TRY(lookup_for_host_change(handle));
  core::report_if_in_use(event, "reset");
  event.reset_from_host();
  return {};
}

Result<> event_host_synchronize(Event& event, uint64_t timeout) {
  if (const Capture* capture = Capture::signalling(event)) return capture->refuse_wait_for(event);
  return await_event(event, timeout);
}

Result<> event_query_status(Event& event) { return await_event(event, 0); }

Result<> event_query_kernel_timestamp(ze_event_handle_t handle,
                                      ze_kernel_timestamp_result_t* output) {
  const Ref<Event> event = &TRY(lookup<Event>(handle));
  TRY(given(output, "dstptr"));
  return give(output, kernel_timestamps_of(TRY(timed_task_of(event)).get()));
}

// A kernel is not split between tiles, so it has one pair of timestamps.
Result<> event_query_timestamps(ze_event_handle_t handle, ze_device_handle_t device,
                                uint32_t* count, ze_kernel_timestamp_result_t* output) {
  TRY(lookup_device_of(TRY(lookup<Event>(handle)).context(), device));
  const bool only_counts = TRY(items_to_fill(count, output, 1)).empty();
  return only_counts ? Result<>{} : event_query_kernel_timestamp(handle, output);
}

Result<> event_query_synchronized_timestamps(ze_event_handle_t handle, ze_device_handle_t device,
                                             uint32_t* count, Holding<TimestampBuffers>* output) {
  const Ref<Event> event = &TRY(lookup<Event>(handle));
  TRY(lookup_device_of(event->context(), device));
  if (TRY(items_to_fill(count, output, 1)).empty()) return {};
  const TimestampBuffers buffers = output->value;
  const Ref<core::Task> task = TRY(timed_task_of(event));
  TRY(give_if_asked(buffers.pKernelTimestampsBuffer, kernel_timestamps_of(task.get())));
  if (!event->traits().has_host_timestamps) return {};
  return give_if_asked(buffers.pSynchronizedTimestampsBuffer,
                       kernel_timestamps_of(task.get(), on_hosts_clock));
}

Result<> event_get_event_pool(Event& event, ze_event_pool_handle_t* output) {
  return give(output, handle_or_null(event.pool()));
}

Result<> event_get_signal_scope(Event& event, ze_event_scope_flags_t* output) {
  return give(output, event.traits().signal_scope);
}

Result<> event_get_wait_scope(Event& event, ze_event_scope_flags_t* output) {
  return give(output, event.traits().wait_scope);
}

Result<> event_get_counter_based_flags(Event& event, uint32_t* output) {
  return give(output, event.counts_for_now() ? ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE
                                             : event.traits().counter_flags);
}

}  // namespace gpumock::level_zero
