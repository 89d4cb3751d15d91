#pragma once

#include "core/order/task.hpp"
#include "mock_opencl/context.hpp"

namespace gpumock::opencl {

// OpenCL has no codes of its own for these.
inline constexpr cl_int deadlock_code = CL_OUT_OF_RESOURCES;
inline constexpr cl_int execution_failure_code = CL_OUT_OF_RESOURCES;

class Queue : public core::Queue {
 public:
  using Handle = cl_command_queue;
  static constexpr core::Kind kind{"cl_command_queue"};
  static constexpr const char* role = "command_queue";
  static constexpr cl_int invalid = CL_INVALID_COMMAND_QUEUE;

  Queue(Context& context, Device& device, cl_command_queue_properties flags,
        PropertyList<cl_queue_properties> properties);

  Context& context() const { return context_; }
  Device& device() const { return device_; }
  cl_command_queue_properties flags() const { return flags_; }
  const PropertyList<cl_queue_properties>& properties() const { return properties_; }

 private:
  void on_retire() override;

  Context& context_;
  Device& device_;
  cl_command_queue_properties flags_;
  PropertyList<cl_queue_properties> properties_;
};

}  // namespace gpumock::opencl
