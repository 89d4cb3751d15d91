// Barriers, commands on events, and host functions.

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/command_list.hpp"

namespace gpumock::level_zero {
namespace {

// The specification promises nothing here, but Intel's driver drains the engine before it changes
// such an event, and much code relies on that.
bool waits_for_earlier_commands(const CommandList& list, const Event& event) {
  return event.traits().signal_scope != 0 || event.traits().has_timestamps ||
         !list.group().computes;
}

}  // namespace

// A barrier that names events waits for those alone.
Result<> append_barrier(CommandList& list, EventHandles events) {
  return append(list, core::make_work(core::WorkType::empty), events,
                {.after_earlier = events.wait_count == 0, .before_later = true});
}

Result<> append_memory_ranges_barrier(CommandList& list, uint32_t count, const size_t* sizes,
                                      const void** ranges, EventHandles events) {
  REQUIRE(sizes && ranges, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "pRangeSizes or pRanges is null");
  TRY(given_array(sizes, count, "pRangeSizes"));
  TRY(given_array(ranges, count, "pRanges"));
  return append(list, core::make_work(core::WorkType::empty), events, full_barrier);
}

Result<> append_signal_event(ze_command_list_handle_t handle, ze_event_handle_t event_handle) {
  CommandList& list = TRY(lookup_open_list(handle));
  const Event& event = TRY(lookup<Event>(event_handle));
  return append(list, core::make_work(core::WorkType::record_event), {.signal = event_handle},
                {.after_earlier = waits_for_earlier_commands(list, event)});
}

Result<> append_wait_on_events(ze_command_list_handle_t handle, uint32_t count,
                               ze_event_handle_t* events) {
  CommandList& list = TRY(lookup_open_list(handle));
  REQUIRE(events, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "phEvents is null");
  return append(list, core::make_work(core::WorkType::wait_event), {nullptr, count, events},
                {.before_later = true});
}

Result<> append_event_reset(ze_command_list_handle_t handle, ze_event_handle_t event_handle) {
  CommandList& list = TRY(lookup_open_list(handle));
  Event& event = TRY(lookup<Event>(event_handle));
  REQUIRE_VALID(!event.is_counter_based(), "{} is counter-based, and so cannot be reset",
                event.describe());
  check_same_context(event, event.context(), list, list.context());
  list.add(core::make_work(core::WorkType::record_event), {.reset = &event},
           {.after_earlier = waits_for_earlier_commands(list, event), .before_later = true});
  return list.end_append();
}

Result<> append_host_function(CommandList& list, ze_host_function_callback_t function, void* data,
                              const void* next, EventHandles events) {
  REQUIRE(function, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "pfnHostFunction is null");
  TRY(require_no_extension(next));
  core::Command call{core::HostCall{[function, data] { function(data); }}};
  return append(list, core::make_work(core::WorkType::host, std::move(call)), events,
                {.before_later = true});
}

}  // namespace gpumock::level_zero
