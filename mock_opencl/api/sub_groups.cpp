// What a kernel's sub-groups would be in a launch. They are runs of work-items by their linear
// local ids.

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/context.hpp"
#include "mock_opencl/objects/kernel.hpp"

namespace gpumock::opencl {
namespace {

Result<std::span<const size_t>> read_sizes(const void* input, size_t bytes, size_t most) {
  REQUIRE(bytes % sizeof(size_t) == 0 && bytes > 0 && bytes <= most * sizeof(size_t),
          CL_INVALID_VALUE, "input_value_size is {}", bytes);
  return TRY(core::host_array(static_cast<const size_t*>(input), bytes / sizeof(size_t),
                              CL_INVALID_VALUE, "input_value"));
}

Result<size_t> read_group_items(const void* input, size_t bytes) {
  device_code::Extents size{1, 1, 1};
  std::ranges::copy(TRY(read_sizes(input, bytes, size.size())), size.begin());
  return device_code::volume_of(size);
}

// As many dimensions as the answer has room for; zeros if no group has that many sub-groups.
Result<> answer_local_size(const Kernel& kernel, size_t sub_groups, const Query& query) {
  const size_t items = core::saturating_multiply(sub_groups, kernel.sub_group_size());
  const Properties& limits = kernel.context().limits();
  const bool fits = items > 0 && items <= limits.get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE) &&
                    items <= limits.get<size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0);
  std::vector<size_t> size(
      query.value ? std::clamp<size_t>(query.capacity / sizeof(size_t), 1, 3) : 3, fits ? 1 : 0);
  if (fits) size[0] = items;
  return query.answer_list(size);
}

}  // namespace

Result<> get_kernel_sub_group_info(Kernel& kernel, cl_device_id device,
                                   cl_kernel_sub_group_info name, size_t input_size,
                                   const void* input, size_t capacity, void* value,
                                   size_t* size_out) {
  const Query query{name, capacity, value, size_out};
  const auto& devices = kernel.program().devices();
  if (device || devices.size() > 1) TRY(lookup_device_of(kernel, devices, device));
  const Properties& limits = kernel.context().limits();
  REQUIRE(limits.get<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0, CL_INVALID_OPERATION,
          "the device has no sub-groups");
  const auto count_in = [&](size_t items) {
    return core::round_up(items, kernel.sub_group_size()) / kernel.sub_group_size();
  };
  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      TRY(read_group_items(input, input_size));
      return query.answer<size_t>(kernel.sub_group_size());
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return query.answer<size_t>(count_in(TRY(read_group_items(input, input_size))));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
      return answer_local_size(kernel, TRY(read_sizes(input, input_size, 1))[0], query);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return query.answer<size_t>(count_in(limits.get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE)));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return query.answer<size_t>(0);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return query.answer<size_t>(kernel.signature().required_sub_group_size);
    default:
      return query.unknown();
  }
}

}  // namespace gpumock::opencl
