#include "mock_cuda/driver/objects/stream.hpp"

#include <algorithm>

#include "core/calls/exports.hpp"
#include "cuda_hip/pool.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"

namespace gpumock::cuda {
namespace {

Stream& per_thread_stream(Context& context) {
  cuda_hip::PerThreadStreams& streams = this_thread().per_thread_streams;
  if (core::Stream* own = streams.find(context.streams)) return static_cast<Stream&>(*own);
  return static_cast<Stream&>(streams.add(create<Stream>(context, Stream::Role::blocking)));
}

Result<Stream&> resolve_stream(CUstream handle) {
  if (!is_default_stream(handle)) return lookup<Stream>(handle);
  return default_stream(TRY(current_context_even_if_failed()), handle);
}

}  // namespace

Stream::Stream(Context& context, Role stream_role)
    : core::Stream(kind, context.streams, stream_role), context_(context) {
  if (stream_role == Role::legacy) set_name("legacy default stream");
  add_parent(context);
}

void Stream::catch_up() {
  const Ref<core::Task>& barrier = context_.state.barrier;
  // There is none if another thread is still resetting the context, and a third has revived it.
  if (capture() || !barrier || barrier.get() == last_barrier_.get()) return;
  last_barrier_ = barrier;
  enqueue({}, {&barrier, 1});
}

Stream& default_stream(Context& context, CUstream handle) {
  return is_legacy_stream(handle) ? static_cast<Stream&>(*context.streams.legacy)
                                  : per_thread_stream(context);
}

bool is_default_stream(CUstream handle) {
  return !handle || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
}

bool is_legacy_stream(CUstream handle) {
  return handle == CU_STREAM_LEGACY || (!handle && !core::called_symbol.per_thread);
}

Result<Stream&> use_stream_even_if_failed(CUstream handle, StreamUse use) {
  Stream& stream = TRY(resolve_stream(handle));
  TRY(stream.admit(use));
  if (use != StreamUse::inspect && use != StreamUse::steer && use != StreamUse::synchronize)
    stream.catch_up();
  return stream;
}

Result<Stream&> use_stream(CUstream handle, StreamUse use) {
  Stream& stream = TRY(use_stream_even_if_failed(handle, use));
  // A capture can still be ended.
  if (!stream.capture() || use != StreamUse::steer) TRY(stream.context().require_health());
  return stream;
}

Result<> synchronize(Context& context, const core::Tasks& tasks) {
  TRY(context.await(tasks));
  cuda_hip::release_unused_pool_memory(driver);
  return {};
}

Result<> require_same_context(const core::Object& object, const Context& its_context,
                              const Stream& stream, CUresult code) {
  if (&its_context == &stream.context()) return {};
  const auto describe = [](const Context& context) {
    return context.is_primary()
               ? context.describe()
               : fmt::format("{} (device {})", context.describe(), context.device().ordinal());
  };
  return core::reject(
      Rule::wrong_context, code,
      fmt::format("{} is of {}, but {} is of {}", object.describe(), describe(its_context),
                  stream.describe(), describe(stream.context())),
      {&object, &stream});
}

}  // namespace gpumock::cuda
