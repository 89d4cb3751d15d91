#include "mock_opencl/objects/device.hpp"

namespace gpumock::opencl {

Device::Device(Platform& platform, cl_uint index)
    : Object(kind),
      platform_(platform),
      index_(index),
      compute_units_(properties().get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS)) {
  make_permanent();
  add_parent(platform);
}

Device::Device(Device& parent, cl_uint compute_units, Partition partition)
    : Object(kind),
      platform_(parent.platform_),
      index_(parent.index_),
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

}  // namespace gpumock::opencl
