#include "mock_opencl/objects/queue.hpp"

#include "core/order/timeline.hpp"

namespace gpumock::opencl {

Queue::Queue(Context& context, Device& device, cl_command_queue_properties flags,
             PropertyList<cl_queue_properties> properties)
    : core::Queue(kind, !has_any(flags, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)),
      context_(context),
      device_(device),
      flags_(flags),
      properties_(std::move(properties)) {
  require_flushes();
  add_parent(context);
  if (std::ranges::find(context.devices(), &device) == context.devices().end()) add_parent(device);
}

void Queue::on_retire() {
  if (!context_.destructor_callbacks.empty()) core::Timeline::learn_users_of(*this);
}

}  // namespace gpumock::opencl
