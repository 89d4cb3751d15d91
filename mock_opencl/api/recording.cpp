#include "mock_opencl/api/recording.hpp"

#include "core/ledger/handles.hpp"
#include "mock_opencl/objects/memory.hpp"

namespace gpumock::opencl {

Result<> Recording::prepare_in(cl_command_buffer_khr handle, cl_command_queue queue,
                               const cl_properties* properties, cl_uint count,
                               const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                               cl_mutable_command_khr* edit) {
  buffer_ = &TRY(lookup<CommandBuffer>(handle));
  REQUIRE(!queue, CL_INVALID_COMMAND_QUEUE,
          "command_queue must be null without cl_khr_command_buffer_multi_device");
  REQUIRE(!buffer_->is_finalized(), CL_INVALID_OPERATION, "{} has been finalized",
          buffer_->describe());
  REQUIRE(!core::find_handle(properties), CL_INVALID_VALUE,
          "properties is a handle: the caller uses a signature of {} from before revision 0.9.5, "
          "but the device reports a later one (see the profile opencl-command-buffer-0.9.0)",
          command_buffer_extension);
  TRY(PropertyList<cl_properties>::read(properties, {}, CL_INVALID_VALUE));
  REQUIRE(!edit, CL_INVALID_VALUE, "mutable_handle must be null");
  constexpr cl_int bad_list = CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;
  REQUIRE((count == 0) == (waits == nullptr), bad_list,
          "num_sync_points_in_wait_list is {}, but sync_point_wait_list is {}", count,
          waits ? "not null" : "null");
  for (const auto wait : TRY(core::host_array(waits, count, bad_list, "sync_point_wait_list"))) {
    core::Node* node = buffer_->find(wait);
    REQUIRE(node, bad_list, "sync_point_wait_list has {}, which is no sync point of {}", wait,
            buffer_->describe());
    needs_.push_back({node});
  }
  if (point) TRY(core::host_array(point, 1, CL_INVALID_VALUE, "sync_point"));
  queue_ = &buffer_->queue();
  has_wait_list_ = count != 0;
  point_ = point;
  return {};
}

Result<> Recording::submit(cl_command_type /*type*/, core::Command&& command, cl_bool /*blocking*/,
                           core::Ordering ordering) {
  // The specification has a command buffer retain its commands' memory objects, but neither a
  // kernel's arguments nor what is known by address.
  if (!std::holds_alternative<core::Launch>(command.action)) {
    command.for_each_object([this](core::Object& object) {
      if (object.identity().kind == &Memory::kind) buffer_->hold(object);
    });
  }
  const cl_sync_point_khr point = buffer_->record(std::move(command), std::move(needs_), ordering);
  if (point_) *point_ = point;
  return {};
}

}  // namespace gpumock::opencl
