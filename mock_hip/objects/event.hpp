#pragma once

#include "mock_hip/objects/stream.hpp"

namespace gpumock::hip {

class Event : public core::StreamEvent {
 public:
  KNOWN_BY(hipEvent_t, "destroyed", "event", hipErrorInvalidHandle);

  Event(Device& device, unsigned flags) : StreamEvent(kind), device_(device), flags_(flags) {
    add_parent(device);
  }

  Device& device() const { return device_; }
  bool is_timed() const { return (flags_ & hipEventDisableTiming) == 0; }
  bool is_exportable() const { return (flags_ & hipEventInterprocess) != 0; }
  bool is_captured() const { return static_cast<bool>(capture_); }
  // Where it was last recorded, which may have been destroyed; null if it never was.
  const Stream* stream() const { return stream_.get(); }

  Result<> check_record_on(const Stream& stream) const;
  void record_on(Stream& stream);
  // Once its capture is over, HIP takes it for the work that it stood for before.
  void forget_ended_capture();

 private:
  Device& device_;
  unsigned flags_;
  Ref<Stream> stream_;
  Ref<core::Capture> capture_;
  Ref<core::Task> task_before_capture_;
};

Result<Event&> use_event(hipEvent_t handle, const Role& role = Event::role);

}  // namespace gpumock::hip
