#include "mock_hip/objects/event.hpp"

namespace gpumock::hip {

Result<> Event::check_record_on(const Stream& stream) const {
  if (stream.capture()) return {};
  return require_same_device(*this, device_, stream, stream.device(), hipErrorInvalidHandle);
}

void Event::record_on(Stream& stream) {
  if (task()) task_before_capture_ = task();
  stream.record(*this);
  stream_ = &stream;
  capture_ = stream.capture();
  if (!capture_) task_before_capture_ = nullptr;
}

void Event::forget_ended_capture() {
  if (!capture_ || capture_->is_active()) return;
  capture_ = nullptr;
  const Ref<core::Task> earlier = std::exchange(task_before_capture_, nullptr);
  // A graph's node may have recorded it since.
  if (!task()) set_task(earlier);
}

Result<Event&> use_event(hipEvent_t handle, const Role& role) {
  Event& event = TRY(lookup<Event>(handle, role));
  event.forget_ended_capture();
  return event;
}

}  // namespace gpumock::hip
