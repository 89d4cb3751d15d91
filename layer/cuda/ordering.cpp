// Events, waits and host functions: what orders streams, and how the host learns how far they are.
#include "layer/cuda/call.hpp"
#include "layer/host_sides.hpp"

namespace gpumock::layer::cuda {
namespace {

// A wait that fails is all that a program can do, unless it may simply ask again.
Result<> forward_and_learn(Call& call, const std::optional<Tasks>& tasks) {
  const Result<> answer = call.forward();
  const Code code = answer.failure().code;
  if (code != 0 && (code < CUDA_ERROR_ILLEGAL_ADDRESS || code > CUDA_ERROR_LAUNCH_FAILED))
    return answer;
  tasks ? learn(*tasks) : assume_all_finished();
  return answer;
}

Result<> wait_for_current_context(Call& call) {
  Context* context = current_context();
  return forward_and_learn(call, context ? context->work() : Tasks{});
}

Result<> wait_for_context(Call& call, CUcontext handle) {
  if (!handle) return wait_for_current_context(call);
  auto* context = find_live<Context>(handle, context_type);
  return forward_and_learn(call, context ? std::optional(context->work()) : std::nullopt);
}

Result<> wait_for_stream(Call& call, CUstream handle) {
  const Ref<Stream> stream = call.stream(handle);
  return forward_and_learn(call, stream ? std::optional(stream->work()) : std::nullopt);
}

// Nothing if it is not known.
std::optional<Tasks> work_of(std::initializer_list<CUevent> handles) {
  Tasks tasks;
  for (CUevent handle : handles) {
    const auto* event = find_live<Event>(handle, event_type);
    if (!event || event->is_foreign) return std::nullopt;
    if (event->task) tasks.push_back(event->task);
  }
  return tasks;
}

Result<> wait_for_event(Call& call, CUevent event) {
  return forward_and_learn(call, work_of({event}));
}

Result<> time_events(Call& call, float* /*milliseconds*/, CUevent start, CUevent end) {
  return forward_and_learn(call, work_of({start, end}));
}

Result<> record_event(Call& call, CUevent handle, CUstream stream) {
  Submission submission(call, stream);
  const Ref<Event> event = find_live<Event>(handle, event_type);
  const Ref<Stream> on = submission.stream();
  call.explains_failure = event && on && event->context && event->context != &on->context();
  auto recorded = submission.forward({});
  if (!recorded.ok()) {
    if (!call.explains_failure || recorded.failure().code != CUDA_ERROR_INVALID_HANDLE)
      return recorded.failure();
    return core::reject(
        Rule::wrong_context, CUDA_ERROR_INVALID_HANDLE,
        fmt::format("{} is of {}, but {} is of {}", event->describe(), event->context->describe(),
                    on->describe(), on->context().describe()),
        {event.get(), on.get()});
  }
  if (!event || !event->is_live()) return {};
  event->task = recorded.take();
  if (!event->task && !submission.is_captured()) event->is_foreign = true;
  return {};
}

Result<> wait_on_stream(Call& call, CUstream stream, CUevent event) {
  Submission submission(call, stream);
  const std::optional<Tasks> work = work_of({event});
  TRY(submission.forward({}, work.value_or(Tasks{})));
  if (!work && !submission.is_captured()) assume_all_finished();
  return {};
}

// Another process, or a whole context, may record it.
Result<> share_event(Call& call, CUevent handle) {
  if (auto* event = find_live<Event>(handle, event_type)) event->is_foreign = true;
  return call.forward();
}

Result<> export_event(Call& call, CUipcEventHandle* /*output*/, CUevent event) {
  return share_event(call, event);
}

template <typename Handle>
Result<> record_on_context(Call& call, Handle /*context*/, CUevent event) {
  return share_event(call, event);
}

Result<> order_unknowably(Call& call) {
  TRY(call.forward());
  assume_all_finished();
  return {};
}

// Streams and the host may talk through the word.
Result<> use_value(Call& call, CUstream stream) {
  return Submission(call, stream).forward_opaque();
}

template <typename... Leading>
struct HostFunction {
  void (*function)(Leading..., void*);
  void* user_data;
  Tasks earlier;

  static void run(Leading... leading, void* data) {
    auto* own = static_cast<HostFunction*>(data);
    core::with_lock([&] { learn(own->earlier); });
    own->function(leading..., own->user_data);
    const core::MachineLock lock;
    end_host_code();
    delete own;
  }

  static Result<> enqueue(Call& call, CUstream stream, void (*&given)(Leading..., void*),
                          void*& given_data) {
    Submission submission(call, stream);
    if (!given || !submission.stream()) return submission.forward_opaque();
    // The marker takes in what the stream implicitly waits for.
    auto* own = new HostFunction{given, given_data, {submission.stream()->enqueue({})}};
    given = run;
    given_data = own;
    begin_host_code();
    const auto enqueued = submission.forward({.action = "host function"});
    if (enqueued.ok()) return {};
    end_host_code();
    delete own;
    return enqueued.failure();
  }
};

Result<> use_stream(Call& call, CUstream stream) {
  TRY(Submission(call, stream).forward({}));
  return {};
}

Result<> prefetch(Call& call, CUdeviceptr /*address*/, size_t /*size*/, CUmemLocation /*location*/,
                  unsigned /*flags*/, CUstream stream) {
  return use_stream(call, stream);
}

Result<> prefetch_v1(Call& call, CUdeviceptr /*address*/, size_t /*size*/, CUdevice /*device*/,
                     CUstream stream) {
  return use_stream(call, stream);
}

[[gnu::constructor]] void observe_ordering() {
  OBSERVE(cuCtxSynchronize, wait_for_current_context);
  OBSERVE(cuCtxSynchronize_v2, wait_for_context);
  OBSERVE(cuStreamSynchronize, wait_for_stream);
  OBSERVE(cuStreamQuery, wait_for_stream);
  OBSERVE(cuEventSynchronize, wait_for_event);
  OBSERVE(cuEventQuery, wait_for_event);
  OBSERVE(cuEventElapsedTime, time_events);
  OBSERVE(cuEventRecord, record_event);
  OBSERVE(cuEventRecordWithFlags, record_event);
  OBSERVE(cuStreamWaitEvent, wait_on_stream);
  OBSERVE(cuIpcGetEventHandle, export_event);
  OBSERVE(cuCtxRecordEvent, record_on_context<CUcontext>);
  OBSERVE(unmodelled::cuGreenCtxRecordEvent, record_on_context<CUgreenCtx>);
  OBSERVE(unmodelled::cuGreenCtxWaitEvent, order_unknowably);
  OBSERVE(unmodelled::cuSignalExternalSemaphoresAsync, order_unknowably);
  OBSERVE(unmodelled::cuWaitExternalSemaphoresAsync, order_unknowably);
  OBSERVE(cuCtxWaitEvent, order_unknowably);
  OBSERVE(cuMemUnmap, order_unknowably);
  OBSERVE(cuStreamWriteValue32, use_value);
  OBSERVE(cuStreamWriteValue64, use_value);
  OBSERVE(cuStreamWaitValue32, use_value);
  OBSERVE(cuStreamWaitValue64, use_value);
  OBSERVE(cuStreamBatchMemOp, use_value);
  OBSERVE(cuLaunchHostFunc, HostFunction<>::enqueue);
  OBSERVE(cuStreamAddCallback, HostFunction<CUstream, CUresult>::enqueue);
  OBSERVE(cuStreamAttachMemAsync, use_stream);
  OBSERVE(cuMemPrefetchAsync, prefetch);
  OBSERVE(older::mem_prefetch_async_v1, prefetch_v1);
}

}  // namespace
}  // namespace gpumock::layer::cuda
