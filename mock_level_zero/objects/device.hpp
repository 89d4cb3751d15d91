#pragma once

#include "core/sim/budget.hpp"
#include "mock_level_zero/level_zero.hpp"

namespace gpumock::level_zero {

class Device : public core::Object {
 public:
  KNOWN_BY(ze_device_handle_t, "released", "hDevice");

  Device(Device* parent, unsigned index);
  // A card, with those of its tiles that the affinity mask leaves.
  static Device& create_root(unsigned index, std::span<const unsigned> tiles);

  Device* parent() const { return parent_; }
  Device& root() { return parent_ ? *parent_ : *this; }
  // Among its card's tiles or the machine's cards, whatever the affinity mask hides.
  unsigned index() const { return index_; }
  const std::vector<Device*>& sub_devices() const { return sub_devices_; }
  bool includes(const Device& other) const { return &other == this || other.parent_ == this; }
  // Its part of something that a whole card has.
  uint64_t share_of(uint64_t whole) const;
  uint64_t free_memory();
  ze_device_uuid_t uuid() const;

  // A tile that the application sees as a root device.
  bool stands_alone = false;
  uint64_t allocated_bytes = 0;  // of a root device, which counts its sub-devices' too

 private:
  Device* parent_;
  unsigned index_;
  std::vector<Device*> sub_devices_;
};

// Bytes of a device's memory, which it has back when this is dropped.
class DeviceBytes {
 public:
  DeviceBytes() = default;
  DeviceBytes(const DeviceBytes&) = delete;
  DeviceBytes& operator=(const DeviceBytes&) = delete;
  ~DeviceBytes() { give_back(); }

  Result<> take(Device& device, size_t size);
  void give_back();
  void swap(DeviceBytes& other) noexcept;

 private:
  Device* root_ = nullptr;
  size_t size_ = 0;
  core::Reservation reservation_;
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
