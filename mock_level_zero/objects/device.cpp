#include "mock_level_zero/objects/device.hpp"

#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {

Device::Device(Device* parent, unsigned index) : Object(kind), parent_(parent), index_(index) {
  make_permanent();
}

Device& Device::create_root(unsigned index, std::span<const unsigned> tiles) {
  Device& root = create<Device>(nullptr, index);
  for (const unsigned tile : tiles) root.sub_devices_.push_back(&create<Device>(&root, tile));
  return root;
}

uint64_t Device::share_of(uint64_t whole) const {
  const size_t tiles = parent_ ? 1 : sub_devices_.size();
  return tiles == profile().sub_devices ? whole : whole / profile().sub_devices * tiles;
}

// Allocations are counted for the card, so its tiles are equally full.
uint64_t Device::free_memory() {
  const uint64_t free = root().share_of(profile().total_memory) - root().allocated_bytes;
  return parent_ ? free / parent_->sub_devices_.size() : free;
}

ze_device_uuid_t Device::uuid() const {
  ze_device_uuid_t uuid{"gpumock"};
  uuid.id[ZE_MAX_DEVICE_UUID_SIZE - 2] = parent_ ? parent_->index_ : index_;
  uuid.id[ZE_MAX_DEVICE_UUID_SIZE - 1] = parent_ ? index_ + 1 : 0;
  return uuid;
}

Result<> DeviceBytes::take(Device& device, size_t size) {
  auto reservation = core::reserve_device_memory(size);
  if (!reservation || size > device.root().free_memory()) {
    return Failure{ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY};
  }
  reservation_ = std::move(*reservation);
  root_ = &device.root();
  size_ = size;
  root_->allocated_bytes += size;
  return {};
}

void DeviceBytes::swap(DeviceBytes& other) noexcept {
  std::swap(root_, other.root_);
  std::swap(size_, other.size_);
  std::swap(reservation_, other.reservation_);
}

void DeviceBytes::give_back() {
  if (root_) std::exchange(root_, nullptr)->allocated_bytes -= size_;
  reservation_ = {};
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
