#include "mock_level_zero/objects/device.hpp"

#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {

Device::Device(Device* parent, unsigned index) : Object(kind), parent_(parent), index_(index) {
  make_permanent();
}

Device& Device::create_root(unsigned index) {
  Device& root = create<Device>(nullptr, index);
  for (unsigned part = 0; part < profile().sub_devices; ++part) {
    root.sub_devices_.push_back(&create<Device>(&root, part));
  }
  return root;
}

uint64_t Device::share_of(uint64_t whole) const {
  return parent_ ? whole / parent_->sub_devices_.size() : whole;
}

void check_same_device(const core::Object& one, Device& its_device, const core::Object& other,
                       Device& others_device) {
  if (&its_device.root() == &others_device.root()) return;
  report_mistake(
      Rule::wrong_context,
      fmt::format("{} is for device {}, but {} is for device {}", one.describe(),
                  its_device.root().index(), other.describe(), others_device.root().index()),
      {&one, &other});
}

uint64_t global_ticks(uint64_t nanoseconds) {
  return nanoseconds / tick_ns % (uint64_t{1} << global_timestamp_bits);
}

uint64_t kernel_ticks(uint64_t nanoseconds) {
  return nanoseconds / tick_ns % (uint64_t{1} << kernel_timestamp_bits);
}

}  // namespace gpumock::level_zero
