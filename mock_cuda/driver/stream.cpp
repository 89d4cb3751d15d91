#include "mock_cuda/driver/stream.hpp"

#include <algorithm>

#include "core/calls/exports.hpp"
#include "core/sim/executor.hpp"
#include "mock_cuda/driver/entry_points.hpp"
#include "mock_cuda/driver/pool.hpp"
#include "mock_cuda/driver/thread_state.hpp"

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

Result<> require_stream_attribute(CUstreamAttrID id) {
  return require_one_of(
      number(id), {CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
                   CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, CU_LAUNCH_ATTRIBUTE_PRIORITY,
                   CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP, CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN});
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

Result<> stream_create_with_priority(CUstream* handle, unsigned flags, int priority) {
  TRY(given(handle, "phStream"));
  REQUIRE_VALID(flags <= CU_STREAM_NON_BLOCKING, "flags is {:#x}", flags);
  Stream& stream = create<Stream>(TRY(current_context()),
                                  flags == 0 ? Stream::Role::blocking : Stream::Role::non_blocking);
  stream.attributes.set_priority(priority);
  return give(handle, handle_of(stream));
}

Result<> stream_create(CUstream* handle, unsigned flags) {
  return stream_create_with_priority(handle, flags, 0);
}

Result<> stream_destroy(CUstream handle) {
  Stream* stream = is_default_stream(handle) ? nullptr : &TRY(lookup_for_destroy<Stream>(handle));
  // A stale handle may have been given to a default stream since.
  REQUIRE(stream && !stream->is_driver_owned(), CUDA_ERROR_INVALID_HANDLE,
          "a default stream cannot be destroyed");
  stream->release();
  return {};
}

Result<> stream_query(CUstream handle) {
  const Stream& stream = TRY(use_stream(handle, StreamUse::synchronize));
  return stream.context().poll(stream.unfinished());
}

Result<> stream_synchronize(CUstream handle) {
  Stream& stream = TRY(use_stream(handle, StreamUse::synchronize));
  return synchronize(stream.context(), stream.unfinished());
}

Result<> stream_get_flags(CUstream handle, unsigned* flags) {
  const Stream& stream = TRY(use_stream(handle, StreamUse::execute));
  return give(flags, stream.is_non_blocking() ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT);
}

Result<> stream_get_priority(CUstream handle, int* priority) {
  return give(priority, TRY(use_stream(handle, StreamUse::record)).attributes.priority());
}

Result<> stream_get_id(CUstream handle, unsigned long long* id) {
  return give(id, TRY(use_stream(handle, StreamUse::execute)).identity().id);
}

Result<> stream_get_device(CUstream handle, CUdevice* device) {
  return give(device, TRY(use_stream(handle, StreamUse::execute)).context().device().ordinal());
}

Result<> stream_get_ctx(CUstream handle, CUcontext* context) {
  return give(context, handle_of(TRY(use_stream(handle, StreamUse::record)).context()));
}

Result<> stream_get_ctx_v2(CUstream handle, CUcontext* context, CUgreenCtx* green_context) {
  TRY(stream_get_ctx(handle, context));
  give_if_asked(green_context, nullptr);
  return {};
}

Result<> stream_get_attribute(CUstream handle, CUstreamAttrID id, CUstreamAttrValue* value) {
  const Stream& stream = TRY(use_stream(handle, StreamUse::record));
  TRY(require_stream_attribute(id));
  return give(value, stream.attributes.get(number(id)));
}

Result<> stream_set_attribute(CUstream handle, CUstreamAttrID id, const CUstreamAttrValue* value) {
  Stream& stream = TRY(use_stream(handle, StreamUse::record));
  TRY(require_stream_attribute(id));
  return stream.attributes.set(number(id), TRY(given(value, "value")));
}

Result<> stream_copy_attributes(CUstream destination_handle, CUstream source_handle) {
  Stream& destination = TRY(use_stream(destination_handle, StreamUse::record));
  const Stream& source = TRY(use_stream(source_handle, StreamUse::record));
  TRY(require_same_context(source, source.context(), destination, CUDA_ERROR_INVALID_VALUE));
  destination.attributes = source.attributes;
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
