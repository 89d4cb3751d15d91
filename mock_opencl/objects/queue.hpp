#pragma once

#include "core/order/queue.hpp"
#include "mock_opencl/objects/context.hpp"

namespace gpumock::opencl {

// OpenCL has no codes of its own for these.
inline constexpr cl_int deadlock_code = CL_OUT_OF_RESOURCES;
inline constexpr cl_int execution_failure_code = CL_OUT_OF_RESOURCES;

class Queue : public core::Queue {
 public:
  KNOWN_BY(cl_command_queue, "released", "command_queue", CL_INVALID_COMMAND_QUEUE);

  Queue(Context& context, Device& device, cl_command_queue_properties flags,
        PropertyList<cl_queue_properties> properties);

  Context& context() const { return context_; }
  Device& device() const { return device_; }
  cl_command_queue_properties flags() const { return flags_; }
  const PropertyList<cl_queue_properties>& properties() const { return properties_; }
  // Whether a command has failed since this was last asked.
  bool take_failure() { return std::exchange(has_failed_task_, false); }

  const core::Object* newest_event = nullptr;  // only to compare with

 private:
  void on_retire() override;
  void on_failed_task() override { has_failed_task_ = true; }

  Context& context_;
  Device& device_;
  cl_command_queue_properties flags_;
  PropertyList<cl_queue_properties> properties_;
  bool has_failed_task_ = false;
};

}  // namespace gpumock::opencl
