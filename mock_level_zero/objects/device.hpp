#pragma once

#include "mock_level_zero/level_zero.hpp"

namespace gpumock::level_zero {

class Device : public core::Object {
 public:
  KNOWN_BY(ze_device_handle_t, "released", "hDevice");

  Device(Device* parent, unsigned index);
  static Device& create_root(unsigned index);

  Device* parent() const { return parent_; }
  Device& root() { return parent_ ? *parent_ : *this; }
  unsigned index() const { return index_; }  // among its parent's, or the driver's
  const std::vector<Device*>& sub_devices() const { return sub_devices_; }
  bool includes(const Device& other) const { return &other == this || other.parent_ == this; }
  // Its part of something that a root device has.
  uint64_t share_of(uint64_t whole) const;

  uint64_t allocated_bytes = 0;  // a root device counts its sub-devices' too

 private:
  Device* parent_;
  unsigned index_;
  std::vector<Device*> sub_devices_;
};

// Raises wrong-context unless the devices have one root. Drivers do not check, so the call goes on.
void check_same_device(const core::Object& one, Device& its_device, const core::Object& other,
                       Device& others_device);

inline constexpr uint64_t tick_ns = 80;
inline constexpr uint32_t global_timestamp_bits = 36;
inline constexpr uint32_t kernel_timestamp_bits = 32;

// Device time, in the device's ticks and as wide as its counters are.
uint64_t global_ticks(uint64_t nanoseconds);
uint64_t kernel_ticks(uint64_t nanoseconds);

}  // namespace gpumock::level_zero
