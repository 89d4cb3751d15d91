#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/objects/command_buffer.hpp"

namespace gpumock::opencl {
namespace {

struct PartitionPlan {
  Device::Partition properties;
  std::vector<cl_uint> compute_units;
};

Result<cl_device_partition_property> read_next(const cl_device_partition_property* properties,
                                               PartitionPlan& plan) {
  const auto word =
      TRY(core::host_array(properties + plan.properties.size(), 1, CL_INVALID_VALUE, "properties"));
  return plan.properties.emplace_back(word[0]);
}

Result<> plan_equally(const Device& device, const cl_device_partition_property* properties,
                      PartitionPlan& plan) {
  const auto units = TRY(read_next(properties, plan));
  REQUIRE(units > 0, CL_INVALID_VALUE, "each sub-device is to have {} compute units", units);
  REQUIRE(units <= device.compute_units(), CL_INVALID_DEVICE_PARTITION_COUNT,
          "each sub-device is to have {} compute units, but the device has {}", units,
          device.compute_units());
  // The specification has the device split into smaller ones.
  REQUIRE(units < device.compute_units(), CL_DEVICE_PARTITION_FAILED,
          "each sub-device is to have all {} compute units of the device", units);
  plan.compute_units.assign(
      std::min<size_t>(device.compute_units() / units, device.max_sub_devices()), units);
  return {};
}

Result<> plan_by_counts(const Device& device, const cl_device_partition_property* properties,
                        PartitionPlan& plan) {
  for (cl_device_partition_property left = device.compute_units();;) {
    const auto units = TRY(read_next(properties, plan));
    if (units == CL_DEVICE_PARTITION_BY_COUNTS_LIST_END) return {};
    REQUIRE(units > 0 && units <= left, CL_INVALID_DEVICE_PARTITION_COUNT,
            "a sub-device is to have {} compute units, but {} are left", units, left);
    REQUIRE(plan.compute_units.size() < device.max_sub_devices(), CL_INVALID_DEVICE_PARTITION_COUNT,
            "the device has at most {} sub-devices", device.max_sub_devices());
    left -= units;
    plan.compute_units.push_back(units);
  }
}

Result<PartitionPlan> plan_partition(const Device& device,
                                     const cl_device_partition_property* properties) {
  PartitionPlan plan;
  const auto scheme = TRY(read_next(properties, plan));
  const auto schemes =
      device.properties().list<cl_device_partition_property>(CL_DEVICE_PARTITION_PROPERTIES);
  REQUIRE(scheme != 0 && std::ranges::find(schemes, scheme) != schemes.end(), CL_INVALID_VALUE,
          "the device cannot be partitioned by scheme {:#x}", scheme);
  TRY((scheme == CL_DEVICE_PARTITION_EQUALLY ? plan_equally : plan_by_counts)(device, properties,
                                                                              plan));
  const auto end = TRY(read_next(properties, plan));
  REQUIRE(end == 0, CL_INVALID_VALUE, "properties must end with 0 after one scheme");
  REQUIRE(!plan.compute_units.empty(), CL_INVALID_DEVICE_PARTITION_COUNT,
          "the partition has no sub-device");
  return plan;
}

}  // namespace

Result<> create_sub_devices(cl_device_id handle, const cl_device_partition_property* properties,
                            cl_uint capacity, cl_device_id* devices, cl_uint* count) {
  Device& device = TRY(lookup<Device>(handle, "in_device"));
  const PartitionPlan plan = TRY(plan_partition(device, properties));
  if (devices) {
    REQUIRE(capacity >= plan.compute_units.size(), CL_INVALID_VALUE,
            "num_devices is {}, but the partition has {}", capacity, plan.compute_units.size());
    TRY(core::host_array(devices, plan.compute_units.size(), CL_INVALID_VALUE, "out_devices"));
    for (const cl_uint units : plan.compute_units) {
      *devices++ = handle_of(create<Device>(device, units, plan.properties));
    }
  }
  if (count) *count = static_cast<cl_uint>(plan.compute_units.size());
  return {};
}

}  // namespace gpumock::opencl
