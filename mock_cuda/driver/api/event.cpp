#include "mock_cuda/driver/objects/event.hpp"

#include "core/ledger/handles.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/time_queries.hpp"
#include "cuda_hip/ipc.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

using core::Tasks;

// What the host would have to wait for.
Result<Tasks> work_behind(const Event& event) {
  TRY(event.require_not_captured(stream_codes, /*invalidates=*/true));
  TRY(check_unsafe_call());
  return event.task() ? Tasks{event.task()} : Tasks{};
}

Result<> require_timestamp(const Event& event) {
  TRY(event.require_not_captured(stream_codes, /*invalidates=*/false));
  REQUIRE(event.is_timed(), CUDA_ERROR_INVALID_HANDLE, "{} was made with CU_EVENT_DISABLE_TIMING",
          event.describe());
  return cuda_hip::require_recorded(event);
}

// An event that processes share can be captured only as an external one.
StreamUse use_for(CUevent handle, unsigned flags) {
  if (flags != 0 || !core::SharedPages::were_used()) return StreamUse::record;
  const core::HandleSlot* slot = core::find_handle(handle);
  const auto* event = slot ? dynamic_cast<const Event*>(slot->object) : nullptr;
  return event && event->shared_pages() ? StreamUse::execute : StreamUse::record;
}

}  // namespace

Result<> event_create(CUevent* handle, unsigned flags) {
  Context& context = TRY(current_context());
  TRY(given(handle, "phEvent"));
  REQUIRE_VALID(flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS),
                "Flags is {:#x}", flags);
  REQUIRE_VALID((flags & CU_EVENT_INTERPROCESS) == 0 || (flags & CU_EVENT_DISABLE_TIMING) != 0,
                "CU_EVENT_INTERPROCESS needs CU_EVENT_DISABLE_TIMING");
  return give(handle, handle_of(create<Event>(context, flags)));
}

Result<> event_destroy(CUevent handle) {
  TRY(lookup_for_destroy<Event>(handle)).release();
  return {};
}

Result<> event_record_with_flags(CUevent handle, CUstream stream_handle, unsigned flags) {
  Stream& stream = TRY(use_stream(stream_handle, use_for(handle, flags)));
  Event& event = TRY(lookup<Event>(handle));
  REQUIRE_VALID(flags <= CU_EVENT_RECORD_EXTERNAL, "flags is {:#x}", flags);
  if (flags == CU_EVENT_RECORD_EXTERNAL)
    return stream.add_external(core::WorkType::record_event, event);
  TRY(require_same_context(event, event.context(), stream, CUDA_ERROR_INVALID_HANDLE));
  stream.record(event);
  return {};
}

Result<> event_record(CUevent event, CUstream stream) {
  return event_record_with_flags(event, stream, 0);
}

Result<> stream_wait_event(CUstream stream_handle, CUevent handle, unsigned flags) {
  Stream& stream = TRY(use_stream(stream_handle, use_for(handle, flags)));
  REQUIRE_VALID(flags <= CU_EVENT_WAIT_EXTERNAL, "Flags is {:#x}", flags);
  auto found = lookup<Event>(handle);
  if (!found.ok()) return stream.spoil_capture(found.failure());
  Event& event = found.take();
  if (flags == CU_EVENT_WAIT_EXTERNAL)
    return stream.add_external(core::WorkType::wait_event, event);
  return stream.wait_for(event);
}

Result<> event_query(CUevent handle) {
  const Event& event = TRY(lookup<Event>(handle));
  TRY(cuda_hip::require_peer_is_done(event));
  auto& owner = event.context();
  return owner.answer_poll(core::executor().query(TRY(work_behind(event))));
}

Result<> event_synchronize(CUevent handle) {
  const Event& event = TRY(lookup<Event>(handle));
  return synchronize(event.context(), TRY(work_behind(event)));
}

Result<> event_elapsed_time(float* milliseconds, CUevent start_handle, CUevent end_handle) {
  REQUIRE(milliseconds, CUDA_ERROR_INVALID_HANDLE, "pMilliseconds is null");
  const Event& start = TRY(lookup<Event>(start_handle, "hStart"));
  const Event& end = TRY(lookup<Event>(end_handle, "hEnd"));
  if (&start.context() != &end.context()) {
    return core::reject(
        Rule::wrong_context, CUDA_ERROR_INVALID_HANDLE,
        fmt::format("{} and {} are of different contexts", start.describe(), end.describe()),
        {&start, &end});
  }
  TRY(require_timestamp(start));
  TRY(require_timestamp(end));
  const Tasks tasks{start.task(), end.task()};
  auto& owner = start.context();
  TRY(owner.answer_poll(core::query_for_time(tasks)));
  return give(milliseconds, cuda_hip::milliseconds_between(*tasks[0], *tasks[1]));
}

Result<> ctx_record_event(CUcontext context_handle, CUevent handle) {
  Context& context = TRY(lookup_context(context_handle, "hCtx"));
  Event& event = TRY(lookup<Event>(handle));
  TRY(context.streams.require_no_capture());
  auto& legacy = static_cast<Stream&>(*context.streams.legacy);
  TRY(require_same_context(event, event.context(), legacy, CUDA_ERROR_INVALID_HANDLE));
  context.state.last_record = context.mark(context.work());
  event.set_task(context.state.last_record);
  return {};
}

Result<> ctx_wait_event(CUcontext context_handle, CUevent handle) {
  Context& context = TRY(lookup_context(context_handle, "hCtx"));
  const Event& event = TRY(lookup<Event>(handle));
  TRY(context.streams.require_no_capture());
  TRY(event.require_not_captured(stream_codes, /*invalidates=*/true));
  if (!event.task()) return {};
  Tasks after{event.task()};
  if (context.state.barrier) after.push_back(context.state.barrier);
  context.state.barrier = context.mark(after);
  return {};
}

}  // namespace gpumock::cuda
