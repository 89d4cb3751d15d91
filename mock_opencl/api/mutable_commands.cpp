// Recording a launch, and changing it once its command buffer is finalized.
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/kernel_launch.hpp"
#include "mock_opencl/api/recording.hpp"

namespace gpumock::opencl {
namespace {

constexpr cl_bitfield no_more_groups = CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;

size_t group_count(const core::Command& command) {
  const auto* launch = std::get_if<core::Launch>(&command.action);
  if (!launch) return 0;
  size_t count = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t size = launch->geometry.local_size[axis];
    count = core::saturating_multiply(count, (launch->geometry.global_size[axis] - 1) / size + 1);
  }
  return count;
}

// A command as an update would leave it. Nothing is kept unless all the updates of a call succeed.
struct Draft {
  MutableCommand* target;
  MutableCommand::Range range;
  core::Hold<Kernel> settings;
  core::Command command;
};

Result<> require_updatable(const MutableCommand& command, cl_bitfield field, const char* name) {
  REQUIRE(has_any(command.updatable, field), CL_INVALID_OPERATION,
          "{} is given, but {} was not recorded to let that change", name, command.describe());
  return {};
}

Result<std::span<const DispatchUpdate::Setting>> read_settings(const MutableCommand& command,
                                                               cl_bitfield field,
                                                               const DispatchUpdate::Setting* list,
                                                               cl_uint count, const char* name) {
  REQUIRE((count == 0) == !list, CL_INVALID_VALUE, "{} is {}, but its length is {}", name,
          list ? "given" : "null", count);
  if (list) TRY(require_updatable(command, field, name));
  return core::host_array(list, count, CL_INVALID_VALUE, name);
}

Result<> apply(const DispatchUpdate& update, Draft& draft) {
  const MutableCommand& target = *draft.target;
  Kernel& kernel = *draft.settings.get();
  auto& [offset, global, local] = draft.range;
  const auto dimensions = static_cast<cl_uint>(global.size());
  REQUIRE(update.work_dim == 0 || update.work_dim == dimensions, CL_INVALID_VALUE,
          "work_dim is {}, but the command was recorded with {}", update.work_dim, dimensions);
  for (const auto& [index, size, value] :
       TRY(read_settings(target, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, update.arg_list,
                         update.num_args, "arg_list")))
    TRY(set_kernel_arg(kernel, index, size, value));
  for (const auto& setting :
       TRY(read_settings(target, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, update.arg_svm_list,
                         update.num_svm_args, "arg_svm_list")))
    TRY(set_kernel_arg_svm_pointer(kernel, setting.key, setting.value));
  for (const auto& [name, size, value] :
       TRY(read_settings(target, CL_MUTABLE_DISPATCH_EXEC_INFO_KHR, update.exec_info_list,
                         update.num_exec_infos, "exec_info_list")))
    TRY(set_kernel_exec_info(kernel, name, size, value));
  const auto change = [&](std::vector<size_t>& sizes, const size_t* given, cl_bitfield field,
                          const char* name) -> Result<> {
    if (!given) return {};
    TRY(require_updatable(target, field, name));
    TRY(core::host_array(given, dimensions, CL_INVALID_VALUE, name));
    sizes.assign(given, given + dimensions);
    return {};
  };
  TRY(change(offset, update.global_work_offset, CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR,
             "global_work_offset"));
  TRY(change(global, update.global_work_size, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR,
             "global_work_size"));
  TRY(change(local, update.local_work_size, CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR, "local_work_size"));
  draft.command =
      TRY(launch_command(kernel, target.buffer.queue().device(), dimensions, offset.data(),
                         global.data(), local.empty() ? nullptr : local.data()));
  REQUIRE(group_count(draft.command) <= target.most_groups.value_or(SIZE_MAX), CL_INVALID_OPERATION,
          "the launch would have {} work-groups, but was promised to have at most {}",
          group_count(draft.command), target.most_groups.value_or(0));
  return {};
}

core::Hold<Kernel> private_copy(const Kernel& kernel) {
  Kernel& copy = kernel.clone();
  copy.make_driver_owned();
  core::Hold<Kernel> held(&copy);
  copy.release();
  return held;
}

}  // namespace

cl_bitfield updatable_fields(const Queue& queue) {
  const Device& device = queue.device();
  return device.platform().version_of(mutable_dispatch_extension) == 0
             ? 0
             : device.properties().get<cl_bitfield>(CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR);
}

Result<> record_nd_range_kernel(cl_command_buffer_khr handle, cl_command_queue queue,
                                const cl_properties* given, cl_kernel kernel_handle,
                                cl_uint dimensions, const size_t* offset, const size_t* global,
                                const size_t* local, cl_uint wait_count,
                                const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                                cl_mutable_command_khr* output) {
  Recording recording;
  TRY(recording.prepare_in(handle, queue, nullptr, wait_count, waits, point, nullptr));
  CommandBuffer& buffer = recording.buffer();
  auto properties = TRY(PropertyList<cl_properties>::read(
      given, {CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_ASSERTS_KHR},
      CL_INVALID_VALUE));
  const cl_bitfield offered = updatable_fields(buffer.queue());
  REQUIRE(offered != 0 || (!output && properties.words().size() <= 1), CL_INVALID_VALUE,
          "a property or mutable_handle is given, but the device lacks {}",
          mutable_dispatch_extension);
  if (output) TRY(core::host_array(output, 1, CL_INVALID_VALUE, "mutable_handle"));
  const cl_bitfield fields = properties.value_or(CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, offered);
  REQUIRE(has_only(fields, offered), CL_INVALID_OPERATION,
          "the updatable fields are {:#x}, but the device has {:#x}", fields, offered);
  const cl_bitfield promises =
      properties.value_or(CL_MUTABLE_DISPATCH_ASSERTS_KHR, 0) |
      buffer.properties().value_or(CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR, 0);
  REQUIRE(has_only(promises, no_more_groups), CL_INVALID_VALUE, "the assertions are {:#x}",
          promises);
  REQUIRE(promises == 0 || local, CL_INVALID_VALUE,
          "no work-groups are to be added, but local_work_size is null");
  Kernel& kernel = TRY(lookup_kernel_for(buffer.queue(), kernel_handle));
  core::Command command =
      TRY(launch_command(kernel, buffer.queue().device(), dimensions, offset, global, local));
  const size_t groups = group_count(command);
  buffer.hold(kernel);
  TRY(recording.submit(CL_COMMAND_NDRANGE_KERNEL, std::move(command), CL_FALSE, {}));
  if (!output) return {};
  MutableCommand& made = buffer.make_mutable(kernel);
  const auto copy_of = [&](const size_t* sizes) {
    return sizes ? std::vector(sizes, sizes + dimensions) : std::vector<size_t>(dimensions);
  };
  made.properties = std::move(properties);
  made.updatable = fields;
  made.range = {copy_of(offset), copy_of(global),
                local && groups > 0 ? copy_of(local) : std::vector<size_t>()};
  made.settings = private_copy(kernel);
  if (promises != 0) made.most_groups = groups;
  *output = handle_of(made);
  return {};
}

Result<> update_mutable_commands(CommandBuffer& buffer, cl_uint count, const cl_uint* types,
                                 const void** updates) {
  REQUIRE(buffer.is_finalized(), CL_INVALID_OPERATION, "{} has not been finalized",
          buffer.describe());
  REQUIRE(buffer.has_flag(CL_COMMAND_BUFFER_MUTABLE_KHR), CL_INVALID_OPERATION,
          "{} was not created with CL_COMMAND_BUFFER_MUTABLE_KHR", buffer.describe());
  REQUIRE(count > 0 || (!types && !updates), CL_INVALID_VALUE,
          "num_configs is 0, but an array is given");
  TRY(core::host_array(types, count, CL_INVALID_VALUE, "config_types"));
  TRY(core::host_array(updates, count, CL_INVALID_VALUE, "configs"));
  std::map<size_t, Draft> drafts;
  for (cl_uint i = 0; i < count; ++i) {
    REQUIRE(types[i] == DispatchUpdate::type, CL_INVALID_VALUE, "config_types[{}] is {}", i,
            types[i]);
    const auto& update = TRY(core::host_array(static_cast<const DispatchUpdate*>(updates[i]), 1,
                                              CL_INVALID_VALUE, {"configs", i}))[0];
    MutableCommand& target = TRY(lookup<MutableCommand>(update.command));
    REQUIRE(&target.buffer == &buffer, MutableCommand::invalid, "{} is of {}, not of {}",
            target.describe(), target.buffer.describe(), buffer.describe());
    if (!drafts.contains(target.step))
      drafts.emplace(target.step,
                     Draft{&target, target.range, private_copy(*target.settings.get())});
    TRY(apply(update, drafts.at(target.step)));
  }
  for (auto& [step, draft] : drafts) {
    draft.target->range = std::move(draft.range);
    draft.target->settings = std::move(draft.settings);
    buffer.replace(step, std::move(draft.command));
  }
  return {};
}

Result<> get_mutable_command_info(MutableCommand& command, const Query& query) {
  const auto& [offset, global, local] = command.range;
  switch (query.name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR:
      return query.answer<cl_command_queue>(handle_of(command.buffer.queue()));
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR:
      return query.answer<cl_command_buffer_khr>(handle_of(command.buffer));
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR:
      return query.answer<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:
      return query.answer_list(command.properties.words());
    case CL_MUTABLE_DISPATCH_KERNEL_KHR:
      return query.answer<cl_kernel>(handle_of(command.kernel));
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR:
      return query.answer<cl_uint>(global.size());
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR:
      return query.answer_list(offset);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR:
      return query.answer_list(global);
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR:
      return query.answer_list(local.empty() ? std::vector<size_t>(global.size()) : local);
    default:
      return query.unknown();
  }
}

}  // namespace gpumock::opencl
