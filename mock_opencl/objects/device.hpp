#pragma once

#include <vector>

#include "mock_opencl/objects/platform.hpp"

namespace gpumock::opencl {

class Device : public core::Object {
 public:
  using Partition = std::vector<cl_device_partition_property>;
  KNOWN_BY(cl_device_id, "released", "device", CL_INVALID_DEVICE);

  Device(Platform& platform, cl_uint index);
  Device(Device& parent, cl_uint compute_units, Partition partition);

  Platform& platform() const { return platform_; }
  const Properties& properties() const { return platform_.profile().device; }
  Device* parent() const { return parent_; }
  // Of the root device, on its platform.
  cl_uint index() const { return index_; }
  cl_uint compute_units() const { return compute_units_; }
  cl_uint max_sub_devices() const;
  const Partition& partition() const { return partition_; }
  // Whether it is one of those devices, or a sub-device of one.
  bool is_part_of_any(const std::vector<Device*>& devices) const;

 private:
  Platform& platform_;
  cl_uint index_;
  Device* parent_ = nullptr;
  cl_uint compute_units_;
  Partition partition_;
};

}  // namespace gpumock::opencl
