#include "mock_opencl/api/kernel_launch.hpp"

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/allocation.hpp"
#include "mock_opencl/api/submission.hpp"

namespace gpumock::opencl {
namespace {

using device_code::Extents;
using device_code::volume_of;

// Since OpenCL 2.1, a null or zero global size is an empty range rather than an error.
Result<core::Geometry> read_range(cl_uint dimensions, const size_t* offset, const size_t* global) {
  REQUIRE(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "work_dim is {}",
          dimensions);
  core::Geometry geometry{.dimensions = dimensions};
  if (global) {
    TRY(core::host_array(global, dimensions, CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size"));
  }
  if (offset)
    TRY(core::host_array(offset, dimensions, CL_INVALID_GLOBAL_OFFSET, "global_work_offset"));
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    const size_t size = geometry.global_size[axis] = global ? global[axis] : 0;
    const size_t start = geometry.global_offset[axis] = offset ? offset[axis] : 0;
    REQUIRE(core::fits_within(start, size, SIZE_MAX), CL_INVALID_GLOBAL_OFFSET,
            "in dimension {}, offset {} and size {} overflow", axis, start, size);
  }
  return geometry;
}

Extents choose_local_size(const Kernel& kernel, const core::Geometry& geometry) {
  const Properties& limits = kernel.context().limits();
  return device_code::choose_group_size(kernel.signature(), geometry.global_size,
                                        limits.get<Extents>(CL_DEVICE_MAX_WORK_ITEM_SIZES),
                                        limits.get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
}

Result<> set_local_size(const Kernel& kernel, core::Geometry& geometry, const size_t* given) {
  if (given) {
    TRY(core::host_array(given, geometry.dimensions, CL_INVALID_WORK_GROUP_SIZE,
                         "local_work_size"));
    std::copy_n(given, geometry.dimensions, geometry.local_size.begin());
  } else {
    geometry.local_size = choose_local_size(kernel, geometry);
  }
  const Properties& limits = kernel.context().limits();
  const Extents& local = geometry.local_size;
  const Extents& required = kernel.signature().required_group_size;
  REQUIRE(!kernel.signature().requires_group_size() || local == required,
          CL_INVALID_WORK_GROUP_SIZE,
          "the work-group is {} x {} x {}, but kernel \"{}\" requires {} x {} x {}", local[0],
          local[1], local[2], kernel.name(), required[0], required[1], required[2]);
  const auto group_limit = limits.get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  REQUIRE(volume_of(local) > 0 && volume_of(local) <= group_limit, CL_INVALID_WORK_GROUP_SIZE,
          "the work-group has {} work-items, but must have from 1 to {}", volume_of(local),
          group_limit);
  const bool must_divide = kernel.signature().needs_uniform_groups ||
                           !limits.get<cl_bool>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT);
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto limit = limits.get<size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES, axis);
    REQUIRE(local[axis] <= limit, CL_INVALID_WORK_ITEM_SIZE,
            "local_work_size[{}] is {}, but the limit is {}", axis, local[axis], limit);
    REQUIRE(!must_divide || geometry.global_size[axis] % local[axis] == 0,
            CL_INVALID_WORK_GROUP_SIZE,
            "in dimension {}, the local size {} does not divide the global size {}", axis,
            local[axis], geometry.global_size[axis]);
  }
  return {};
}

Result<> check_arguments(const Kernel& kernel, const Device& device) {
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const auto& argument = kernel.arguments[i];
    const Role role = Role::kernel_argument(kernel.name(), i);
    REQUIRE(argument, CL_INVALID_KERNEL_ARGS, "{} has not been set", role.text());
    if (argument->object) TRY(core::require_live(*argument->object, CL_INVALID_KERNEL_ARGS, role));
    if (const Allocation* allocation = as_allocation(argument->object.get())) {
      TRY(require_access(*allocation, device, CL_INVALID_KERNEL_ARGS, role));
    }
  }
  const auto limit = kernel.context().limits().get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  REQUIRE(kernel.local_memory_size() <= limit, CL_OUT_OF_RESOURCES,
          "kernel \"{}\" needs {} bytes of local memory, but the device has {}", kernel.name(),
          kernel.local_memory_size(), limit);
  return {};
}

Result<core::Command> launch_of(const Kernel& kernel, const Device& device,
                                const core::Geometry& geometry) {
  core::Launch launch{.kernel = kernel.signature().name,
                      .geometry = geometry,
                      .source_name = kernel.source_name(),
                      .context = &kernel.program().context()};
  launch.arguments.reserve(kernel.arguments.size());
  for (const auto& argument : kernel.arguments) launch.arguments.push_back(argument->value);
  engine::LoadedModule& loaded = TRY(kernel.program().load_for(device));
  TRY(loaded.bind(launch, kernel.sub_group_size()));
  core::Command command{std::move(launch)};
  // A freed one is no error: whether this launch follows that pointer cannot be known.
  for (const auto* list : {&kernel.indirect.svm, &kernel.indirect.usm}) {
    std::ranges::copy_if(*list, std::back_inserter(command.also_uses),
                         [](const auto& memory) { return memory->is_live(); });
  }
  // clMemBlockingFreeINTEL looks for this.
  if (!kernel.indirect.usm_kinds.empty()) command.also_uses.emplace_back(&kernel.context());
  return command;
}

Result<> submit_launch(Submission& submission, cl_command_type type, cl_kernel handle,
                       cl_uint dimensions, const size_t* offset, const size_t* global,
                       const size_t* local) {
  Kernel& kernel = TRY(lookup_kernel_for(submission.queue(), handle));
  core::Command command =
      TRY(launch_command(kernel, submission.queue().device(), dimensions, offset, global, local));
  return submission.submit(type, std::move(command));
}

}  // namespace

Result<Kernel&> lookup_kernel_for(const Queue& queue, cl_kernel handle) {
  Kernel& kernel = TRY(lookup_beside<Kernel>(queue, handle, Kernel::role));
  TRY(kernel.program().load_for(queue.device()));
  return kernel;
}

Result<core::Command> launch_command(const Kernel& kernel, const Device& device, cl_uint dimensions,
                                     const size_t* offset, const size_t* global,
                                     const size_t* local) {
  TRY(check_arguments(kernel, device));
  core::Geometry geometry = TRY(read_range(dimensions, offset, global));
  if (volume_of(geometry.global_size) == 0) return core::Command{};
  TRY(set_local_size(kernel, geometry, local));
  return launch_of(kernel, device, geometry);
}

Result<> enqueue_nd_range_kernel(Submission& submission, cl_kernel kernel, cl_uint dimensions,
                                 const size_t* offset, const size_t* global, const size_t* local) {
  return submit_launch(submission, CL_COMMAND_NDRANGE_KERNEL, kernel, dimensions, offset, global,
                       local);
}

Result<> enqueue_task(Submission& submission, cl_kernel kernel) {
  const size_t one = 1;
  return submit_launch(submission, CL_COMMAND_TASK, kernel, 1, nullptr, &one, &one);
}

Result<> get_kernel_suggested_local_work_size(Queue& queue, cl_kernel handle, cl_uint dimensions,
                                              const size_t* offset, const size_t* global,
                                              size_t* suggestion) {
  const Kernel& kernel = TRY(lookup_kernel_for(queue, handle));
  TRY(check_arguments(kernel, queue.device()));
  const core::Geometry geometry = TRY(read_range(dimensions, offset, global));
  REQUIRE(volume_of(geometry.global_size) != 0, CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
  TRY(core::host_array(suggestion, dimensions, CL_INVALID_VALUE, "suggested_local_work_size"));
  std::copy_n(choose_local_size(kernel, geometry).begin(), dimensions, suggestion);
  return {};
}

}  // namespace gpumock::opencl
