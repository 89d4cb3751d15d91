// Commands that write the device's time. Each copies from memory of the driver's own, which is
// filled as the command starts.
#include <cstring>

#include "core/sim/device_clock.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/command_list.hpp"
#include "mock_level_zero/api/memory.hpp"

namespace gpumock::level_zero {
namespace {

using Staging = std::shared_ptr<core::Storage>;

core::Command copy_from_staging(core::Place destination, const Staging& staging, size_t offset,
                                size_t size) {
  const core::Place source{.storage = staging.get(), .offset = offset, .is_private = true};
  return {.action = core::Copy{std::move(destination), source, {size}}, .staging = staging};
}

void when_started(core::Task& task, std::function<void()> fill) {
  core::executor().watch(task, core::Progress::running, std::move(fill));
}

}  // namespace

Result<> append_write_global_timestamp(CommandList& list, uint64_t* output, EventHandles events) {
  core::Place place = TRY(resolve_place(output, sizeof *output, "dstptr", list, list.context()));
  EventUse use = TRY(admit(list, events));
  const auto staging = core::make_staging(sizeof *output);
  use.on_submit = [staging](core::Task& task, core::Task& /*last*/) {
    when_started(task, [staging] {
      const uint64_t ticks = global_ticks(core::read_device_clock());
      std::memcpy(staging->bytes(), &ticks, sizeof ticks);
    });
  };
  // Intel's driver drains the engine first, which is what makes two of these a measurement.
  list.add(core::make_work(core::WorkType::copy,
                           copy_from_staging(std::move(place), staging, 0, sizeof *output)),
           std::move(use), full_barrier);
  return list.end_append();
}

Result<> append_query_kernel_timestamps(CommandList& list, uint32_t count,
                                        ze_event_handle_t* event_handles, void* output,
                                        const size_t* offsets, EventHandles own_events) {
  constexpr size_t result_size = sizeof(ze_kernel_timestamp_result_t);
  REQUIRE(event_handles && output, ZE_RESULT_ERROR_INVALID_NULL_POINTER,
          "phEvents or dstptr is null");
  TRY(given_array(event_handles, count, "phEvents"));
  if (offsets) TRY(given_array(offsets, count, "pOffsets"));
  const auto staging = core::make_staging(count * result_size);
  std::vector<Ref<Event>> events;
  core::Commands copies;
  for (size_t i = 0; i < count; ++i) {
    Event& event = TRY(lookup<Event>(event_handles[i], {"phEvents", i}));
    REQUIRE(event.traits().has_timestamps, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
            "{} was not created with timestamps", event.describe());
    const size_t offset = offsets ? offsets[i] : i * result_size;
    const core::Place place = TRY(resolve_place(output, core::saturating_add(offset, result_size),
                                                "dstptr", list, list.context()));
    copies.push_back(
        copy_from_staging(place.advanced(offset), staging, i * result_size, result_size));
    if (!event.is_counter_based()) copies.back().also_uses.emplace_back(&event);
    events.emplace_back(&event);
  }
  EventUse use = TRY(admit(list, own_events));
  use.on_submit = [staging, events](core::Task& task, core::Task& /*last*/) {
    core::Tasks signallers;
    for (const Ref<Event>& event : events) {
      event->catch_up();
      signallers.push_back(event->last_signaller());
    }
    when_started(task, [staging, signallers] {
      for (size_t i = 0; i < signallers.size(); ++i) {
        const ze_kernel_timestamp_result_t result = kernel_timestamps_of(signallers[i].get());
        std::memcpy(staging->bytes() + i * result_size, &result, result_size);
      }
    });
  };
  list.add(core::make_work(core::WorkType::copy, std::move(copies)), std::move(use));
  return list.end_append();
}

}  // namespace gpumock::level_zero
