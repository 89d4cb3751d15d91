#include "mock_opencl/objects/queue.hpp"

#include "core/order/host_buffers.hpp"
#include "core/sim/executor.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/context.hpp"

namespace gpumock::opencl {
namespace {

using QueueProperties = PropertyList<cl_queue_properties>;

constexpr cl_bitfield host_queue_flags =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

Result<> check_device_queue_flags(cl_bitfield flags) {
  REQUIRE(has_only(flags, host_queue_flags | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT),
          CL_INVALID_VALUE, "CL_QUEUE_PROPERTIES is {:#x}", flags);
  if (!has_any(flags, CL_QUEUE_ON_DEVICE)) return {};
  REQUIRE(has_any(flags, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), CL_INVALID_VALUE,
          "a queue on the device must be out of order");
  return core::unsupported(CL_INVALID_QUEUE_PROPERTIES, "device-side queues");
}

Result<cl_command_queue> make_queue(Context& context, cl_device_id device_handle, cl_bitfield flags,
                                    QueueProperties properties) {
  Device& device = TRY(lookup_device_of(context, context.devices(), device_handle));
  REQUIRE(has_only(flags, host_queue_flags), CL_INVALID_VALUE, "the queue's flags are {:#x}",
          flags);
  const auto supported = device.properties().get<cl_bitfield>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES);
  REQUIRE(has_only(flags, supported), CL_INVALID_QUEUE_PROPERTIES,
          "the queue's flags are {:#x}, but the device supports only {:#x}", flags, supported);
  return handle_of(create<Queue>(context, device, flags, std::move(properties)));
}

}  // namespace

Result<cl_command_queue> create_command_queue(Context& context, cl_device_id device,
                                              cl_command_queue_properties flags) {
  return make_queue(context, device, flags, {});
}

Result<cl_command_queue> create_command_queue_with_properties(Context& context, cl_device_id device,
                                                              const cl_queue_properties* given) {
  auto properties =
      TRY(QueueProperties::read(given, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE}, CL_INVALID_VALUE));
  const cl_bitfield flags = properties.value_or(CL_QUEUE_PROPERTIES, 0);
  TRY(check_device_queue_flags(flags));
  REQUIRE(!properties.find(CL_QUEUE_SIZE), CL_INVALID_VALUE,
          "CL_QUEUE_SIZE is only for a queue on the device");
  return make_queue(context, device, flags, std::move(properties));
}

Result<> retain_command_queue(cl_command_queue handle) { return retain<Queue>(handle); }

Result<> release_command_queue(cl_command_queue handle) {
  auto& queue = static_cast<Queue&>(
      TRY(core::lookup_for_release(handle, Queue::kind, Queue::invalid, Queue::role)));
  core::executor().flush(queue);
  if (queue.references() == 1) core::host_buffers().on_last_release(queue);
  queue.release();
  return {};
}

Result<> get_command_queue_info(Queue& queue, const Query& query) {
  REQUIRE(query.name != CL_QUEUE_SIZE, CL_INVALID_COMMAND_QUEUE,
          "CL_QUEUE_SIZE is only for a queue on the device");
  switch (query.name) {
    case CL_QUEUE_CONTEXT:
      return query.answer<cl_context>(handle_of(queue.context()));
    case CL_QUEUE_DEVICE:
      return query.answer<cl_device_id>(handle_of(queue.device()));
    case CL_QUEUE_REFERENCE_COUNT:
      return query.answer<cl_uint>(queue.references());
    case CL_QUEUE_PROPERTIES:
      return query.answer<cl_command_queue_properties>(queue.flags());
    case CL_QUEUE_PROPERTIES_ARRAY:
      return query.answer_list(queue.properties().words());
    case CL_QUEUE_DEVICE_DEFAULT:
      return query.answer<cl_command_queue>(nullptr);
    default:
      return query.unknown();
  }
}

Result<> flush(Queue& queue) {
  core::executor().flush(queue);
  return {};
}

Result<> finish(cl_command_queue handle) {
  const Ref<Queue> queue = &TRY(lookup<Queue>(handle));
  if (!core::executor().finish(*queue)) return Failure{deadlock_code};
  // Commands that the application cancelled through a user event are no failure of the device.
  if (queue->take_failure() && !queue->context().has_failed_user_event) {
    return Failure{execution_failure_code};
  }
  return {};
}

}  // namespace gpumock::opencl
