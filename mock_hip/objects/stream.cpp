#include "mock_hip/objects/stream.hpp"

#include "mock_hip/objects/thread_state.hpp"

namespace gpumock::hip {

bool is_legacy_handle(hipStream_t handle) {
  return handle == reinterpret_cast<hipStream_t>(1) || (!handle && !core::called_symbol.per_thread);
}

bool is_default_handle(hipStream_t handle) {
  return !handle || handle == hipStreamPerThread || is_legacy_handle(handle);
}

Result<Stream&> resolve_stream(hipStream_t handle, hipError_t code) {
  if (!is_default_handle(handle)) return lookup<Stream>(handle, Stream::role, code);
  Device& device = current_device();
  if (is_legacy_handle(handle)) return null_stream(device);
  cuda_hip::PerThreadStreams& streams = this_thread().default_streams;
  if (core::Stream* own = streams.find(device.streams)) return static_cast<Stream&>(*own);
  return static_cast<Stream&>(streams.add(create<Stream>(device, Stream::Role::blocking)));
}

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
  REQUIRE(
      !stream.was_invalidated || use != StreamUse::record, hipErrorStreamCaptureInvalidated,
      "the last capture on {} was invalidated, and HIP takes no work on it until another begins",
      stream.describe());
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

}  // namespace gpumock::hip
