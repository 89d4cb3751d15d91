#include "mock_hip/objects/event.hpp"

#include <bit>

#include "core/sim/executor.hpp"
#include "core/sim/time_queries.hpp"
#include "cuda_hip/ipc.hpp"
#include "cuda_hip/stream_calls.hpp"
#include "mock_hip/abi/entry_points.hpp"

namespace gpumock::hip {
namespace {

// What the host would have to wait for.
Result<core::Tasks> work_behind(const Event& event) {
  TRY(event.require_not_captured(stream_codes, /*invalidates=*/true));
  return event.task() ? core::Tasks{event.task()} : core::Tasks{};
}

// HIP goes by what the event's stream does now, even if the event was recorded before that.
Result<> require_stream_not_capturing(const Event& event) {
  core::Capture* capture = event.stream() ? event.stream()->capture() : nullptr;
  if (!capture || !capture->is_active() || event.is_captured()) return {};
  return capture->invalidate(hipErrorCapturedEvent,
                             event.describe() + " was recorded on a stream that is now capturing");
}

}  // namespace

Result<> event_create_with_flags(hipEvent_t* handle, unsigned flags) {
  constexpr unsigned fences =
      hipEventReleaseToDevice | hipEventReleaseToSystem | v6::event_without_system_fence;
  constexpr unsigned others = hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess;
  TRY(given(handle, "event"));
  REQUIRE_VALID((flags & ~(fences | others)) == 0 && std::popcount(flags & fences) <= 1,
                "flags is {:#x}", flags);
  const bool is_timed = (flags & hipEventDisableTiming) == 0;
  REQUIRE_VALID((flags & hipEventInterprocess) == 0 || !is_timed,
                "hipEventInterprocess needs hipEventDisableTiming");
  return give(handle, handle_of(create<Event>(current_device(), flags)));
}

Result<> event_create(hipEvent_t* handle) { return event_create_with_flags(handle, 0); }

Result<> event_destroy(hipEvent_t handle) {
  TRY(lookup_for_destroy<Event>(handle, handle ? hipErrorContextIsDestroyed : Event::invalid))
      .release();
  return {};
}

Result<> event_record(hipEvent_t handle, hipStream_t stream_handle) {
  Event& event = TRY(use_event(handle));
  Stream& stream = TRY(use_stream(stream_handle, StreamUse::record));
  TRY(event.check_record_on(stream));
  event.record_on(stream);
  return {};
}

Result<> stream_wait_event(hipStream_t stream_handle, hipEvent_t handle, unsigned flags) {
  const Event& event = TRY(use_event(handle));
  Stream& stream = TRY(use_stream(stream_handle, StreamUse::record, hipErrorInvalidHandle));
  REQUIRE_VALID(flags == 0 || event.is_captured(), "flags is {}, but must be 0", flags);
  // Unlike CUDA, HIP lets a capturing stream wait for real work. The graph does not.
  const bool is_from_outside =
      !event.is_captured() && !(event.stream() && event.stream()->capture());
  if (stream.capture() && is_from_outside) {
    stream.enqueue({}, TRY(work_behind(event)));
    return {};
  }
  return stream.wait_for(event);
}

Result<> event_query(hipEvent_t handle) {
  const Event& event = TRY(use_event(handle));
  TRY(require_stream_not_capturing(event));
  TRY(cuda_hip::require_peer_is_done(event));
  auto& owner = event.device();
  return owner.answer_poll(core::executor().query(TRY(work_behind(event))));
}

Result<> event_synchronize(hipEvent_t handle) {
  const Event& event = TRY(use_event(handle));
  TRY(require_stream_not_capturing(event));
  const core::Tasks tasks = TRY(work_behind(event));
  if (event.stream() && !event.stream()->is_null_stream()) TRY(check_unsafe_call());
  return event.device().synchronize(tasks);
}

Result<> event_elapsed_time(float* milliseconds, hipEvent_t start_handle, hipEvent_t stop_handle) {
  TRY(given(milliseconds, "ms"));
  const Event& start = TRY(use_event(start_handle, "start"));
  const Event& stop = TRY(use_event(stop_handle, "stop"));
  TRY(require_same_device(start, start.device(), stop, stop.device(), hipErrorInvalidHandle));
  for (const Event* event : {&start, &stop}) {
    REQUIRE(event->is_timed(), hipErrorInvalidHandle, "{} was made with hipEventDisableTiming",
            event->describe());
    TRY(cuda_hip::require_recorded(*event));
  }
  const core::Tasks tasks{start.task(), stop.task()};
  auto& owner = start.device();
  TRY(owner.answer_poll(core::query_for_time(tasks)));
  return give(milliseconds, cuda_hip::milliseconds_between(*tasks[0], *tasks[1]));
}

}  // namespace gpumock::hip
