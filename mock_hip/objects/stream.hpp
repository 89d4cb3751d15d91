#pragma once

#include "mock_hip/objects/device.hpp"

namespace gpumock::hip {

using core::StreamUse;

class Stream : public core::Stream {
 public:
  KNOWN_BY(hipStream_t, "destroyed", "stream", hipErrorContextIsDestroyed);

  Stream(Device& device, Role stream_role, int priority = 0);

  Device& device() const { return device_; }
  int priority() const { return priority_; }
  bool is_null_stream() const { return this == family().legacy; }
  // Releases the lock meanwhile.
  Result<> await_work() { return device_.await(unfinished()); }

  // The array that hipStreamGetCaptureInfo_v2 last pointed the application at.
  std::vector<hipGraphNode_t> shown_dependencies;
  std::vector<std::uint32_t> compute_unit_mask;
  // Unlike CUDA's, it stays so after the capture has ended, until another begins.
  bool was_invalidated = false;

 private:
  Device& device_;
  int priority_;
};

Stream& null_stream(Device& device);
bool is_legacy_handle(hipStream_t handle);
bool is_default_handle(hipStream_t handle);
// Takes the handles of the default streams too.
Result<Stream&> resolve_stream(hipStream_t handle, hipError_t code = Stream::invalid);
// Also checks the call against any capture.
Result<Stream&> use_stream(hipStream_t handle, StreamUse use, hipError_t code = Stream::invalid);
// For a copy or a memset that takes no stream.
Result<Stream&> use_default_stream();

// Unlike CUDA, HIP lets a synchronous call break every capture, in any mode, thread or device.
Result<> break_every_capture(hipError_t code);

}  // namespace gpumock::hip
