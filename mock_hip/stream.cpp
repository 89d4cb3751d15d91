#include "mock_hip/stream.hpp"

#include "mock_hip/entry_points.hpp"
#include "mock_hip/thread_state.hpp"

namespace gpumock::hip {
namespace {

constexpr int greatest_priority = -1;
constexpr int least_priority = 1;

bool is_legacy_handle(hipStream_t handle) {
  return handle == reinterpret_cast<hipStream_t>(1) || (!handle && !core::called_symbol.per_thread);
}

bool is_default_handle(hipStream_t handle) {
  return !handle || handle == hipStreamPerThread || is_legacy_handle(handle);
}

Result<Stream&> resolve_stream(hipStream_t handle, hipError_t code = Stream::invalid) {
  if (!is_default_handle(handle)) return lookup<Stream>(handle, Stream::role, code);
  Device& device = current_device();
  if (is_legacy_handle(handle)) return null_stream(device);
  cuda_hip::PerThreadStreams& streams = this_thread().default_streams;
  if (core::Stream* own = streams.find(device.streams)) return static_cast<Stream&>(*own);
  return static_cast<Stream&>(streams.add(create<Stream>(device, Stream::Role::blocking)));
}

}  // namespace

Stream::Stream(Device& device, Role stream_role, int priority)
    : core::Stream(kind, device.streams, stream_role), device_(device), priority_(priority) {
  if (stream_role == Role::legacy) set_name("null stream");
  add_parent(device);
}

Stream& null_stream(Device& device) {
  if (!device.streams.legacy) create<Stream>(device, Stream::Role::legacy).make_driver_owned();
  return static_cast<Stream&>(*device.streams.legacy);
}

Result<Stream&> use_stream(hipStream_t handle, StreamUse use, hipError_t code) {
  Stream& stream = TRY(resolve_stream(handle, code));
  // Unlike CUDA, HIP runs work on the null stream while other streams capture.
  if (!stream.is_null_stream() || use == StreamUse::inspect) TRY(stream.admit(use));
  return stream;
}

Result<Stream&> use_default_stream() {
  TRY(break_every_capture(hipErrorStreamCaptureImplicit));
  return resolve_stream(nullptr);
}

Result<> break_every_capture(hipError_t code) {
  Result<> result;
  for (core::Capture* capture : core::Capture::all()) {
    if (&capture->origin().family().codes != &stream_codes) continue;
    result = capture->invalidate(code, "HIP allows no synchronous call while any stream captures");
  }
  return result;
}

Result<> stream_create_with_priority(hipStream_t* handle, unsigned flags, int priority) {
  TRY(given(handle, "stream"));
  REQUIRE_VALID(flags <= hipStreamNonBlocking, "flags is {:#x}", flags);
  const auto role = flags == hipStreamDefault ? Stream::Role::blocking : Stream::Role::non_blocking;
  return give(handle,
              handle_of(create<Stream>(current_device(), role,
                                       std::clamp(priority, greatest_priority, least_priority))));
}

Result<> stream_create_with_flags(hipStream_t* handle, unsigned flags) {
  return stream_create_with_priority(handle, flags, 0);
}

Result<> stream_create(hipStream_t* handle) {
  return stream_create_with_flags(handle, hipStreamDefault);
}

Result<> device_get_stream_priority_range(int* least, int* greatest) {
  give_if_asked(least, least_priority);
  give_if_asked(greatest, greatest_priority);
  return {};
}

Result<> stream_destroy(hipStream_t handle) {
  Stream* stream = is_default_handle(handle) ? nullptr : &TRY(lookup_for_destroy<Stream>(handle));
  // A stale handle may have been given to a default stream since.
  REQUIRE(stream && !stream->is_driver_owned(), hipErrorInvalidHandle,
          "a default stream cannot be destroyed");
  stream->release();
  return {};
}

Result<> stream_query(hipStream_t handle) {
  const Stream& stream = TRY(use_stream(handle, StreamUse::synchronize));
  return stream.device().poll(stream.unfinished());
}

Result<> stream_synchronize(hipStream_t handle) {
  const Stream& stream = TRY(use_stream(handle, StreamUse::synchronize));
  return stream.device().synchronize(stream.unfinished());
}

Result<> stream_get_flags(hipStream_t handle, unsigned* flags) {
  REQUIRE_VALID(!is_legacy_handle(handle), "HIP does not tell the null stream's flags");
  const Stream& stream = TRY(resolve_stream(handle));
  return give(flags, stream.is_non_blocking() ? hipStreamNonBlocking : hipStreamDefault);
}

Result<> stream_get_priority(hipStream_t handle, int* priority) {
  return give(priority, TRY(resolve_stream(handle)).priority());
}

Result<> stream_get_device(hipStream_t handle, hipDevice_t* device) {
  return give(device, TRY(resolve_stream(handle)).device().ordinal());
}

Result<int> get_stream_device_id(hipStream_t handle) {
  auto stream = resolve_stream(handle);
  return stream.ok() ? stream.take().device().ordinal() : -1;
}

}  // namespace gpumock::hip
