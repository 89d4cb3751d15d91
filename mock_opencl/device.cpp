#include "mock_opencl/device.hpp"

#include "core/commands/scheduler.hpp"
#include "mock_opencl/entry_points.hpp"

namespace gpumock::opencl {

Device::Device(Platform& platform)
    : Object(kind),
      platform_(platform),
      compute_units_(properties().get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS)) {
  make_permanent();
  add_parent(platform);
}

Device::Device(Device& parent, cl_uint compute_units, Partition partition)
    : Object(kind),
      platform_(parent.platform_),
      parent_(&parent),
      compute_units_(compute_units),
      partition_(std::move(partition)) {
  add_parent(parent);
}

cl_uint Device::max_sub_devices() const {
  return std::min(compute_units_, properties().get<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES));
}

bool Device::is_part_of_any(const std::vector<Device*>& devices) const {
  return std::ranges::count(devices, this) != 0 || (parent_ && parent_->is_part_of_any(devices));
}

Result<> get_device_ids(cl_platform_id handle, cl_device_type type, cl_uint capacity,
                        cl_device_id* devices, cl_uint* count) {
  const Platform& platform = TRY(lookup_platform(handle));
  REQUIRE(devices || count, CL_INVALID_VALUE, "devices and num_devices are both null");
  REQUIRE(!devices || capacity > 0, CL_INVALID_VALUE, "num_entries is 0, but devices is not null");
  auto found = platform.devices_of_type(type);
  // Many programs read the count without looking at the code.
  if (count && !found.ok() && found.failure().code == CL_DEVICE_NOT_FOUND) *count = 0;
  return give_items(handles_of(TRY(std::move(found))), capacity, devices, count);
}

Result<> get_device_info(cl_device_id handle, cl_device_info name, size_t capacity, void* value,
                         size_t* size_out) {
  const Device& device = TRY(lookup<Device>(handle));
  const Query query{name, capacity, value, size_out};
  switch (name) {
    case CL_DEVICE_PLATFORM:
      return query.answer<cl_platform_id>(handle_of(device.platform()));
    case CL_DEVICE_PARENT_DEVICE:
      return query.answer<cl_device_id>(handle_or_null(device.parent()));
    case CL_DEVICE_REFERENCE_COUNT:
      return query.answer<cl_uint>(device.references());
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return query.answer<cl_uint>(device.compute_units());
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
      return query.answer<cl_uint>(device.max_sub_devices());
    case CL_DEVICE_PARTITION_TYPE:
      return query.answer_list(device.parent() ? device.partition() : Device::Partition{0});
    default:
      return device.properties().answer(query);
  }
}

Result<> retain_device(cl_device_id handle) { return retain<Device>(handle); }

Result<> release_device(cl_device_id handle) { return release<Device>(handle); }

Result<> get_host_timer(cl_device_id handle, cl_ulong* host_time) {
  const Properties& platform = TRY(lookup<Device>(handle)).platform().profile().platform;
  REQUIRE(platform.get<cl_ulong>(CL_PLATFORM_HOST_TIMER_RESOLUTION) != 0, CL_INVALID_OPERATION,
          "the platform has no host timer");
  REQUIRE(host_time, CL_INVALID_VALUE, "host_timestamp is null");
  *host_time = core::scheduler().read_clock();
  return {};
}

Result<> get_device_and_host_timer(cl_device_id handle, cl_ulong* device_time,
                                   cl_ulong* host_time) {
  TRY(lookup<Device>(handle));
  REQUIRE(device_time, CL_INVALID_VALUE, "device_timestamp is null");
  TRY(get_host_timer(handle, host_time));
  *device_time = *host_time;
  return {};
}

}  // namespace gpumock::opencl
