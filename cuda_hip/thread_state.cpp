#include "cuda_hip/thread_state.hpp"

namespace gpumock::cuda_hip {

PerThreadStreams::~PerThreadStreams() {
  for (const Ref<Stream>& stream : streams_) {
    // A capture outlives its thread.
    if (!stream->capture()) stream->destroy();
  }
}

Stream* PerThreadStreams::find(const StreamFamily& family) {
  std::erase_if(streams_, [](const Ref<Stream>& stream) { return !stream->is_live(); });
  for (const Ref<Stream>& stream : streams_) {
    if (&stream->family() == &family) return stream.get();
  }
  return nullptr;
}

Stream& PerThreadStreams::add(Stream& stream) {
  stream.make_driver_owned();
  streams_.emplace_back(&stream);
  return stream;
}

CaptureMode current_capture_mode() {
  const CaptureMode mode = exchange_capture_mode({});
  exchange_capture_mode(mode);
  return mode;
}

}  // namespace gpumock::cuda_hip
