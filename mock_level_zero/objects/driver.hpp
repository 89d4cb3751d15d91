#pragma once

#include "mock_level_zero/objects/device.hpp"

namespace gpumock::level_zero {

class Driver : public core::Object {
 public:
  KNOWN_BY(ze_driver_handle_t, "released", "hDriver");

  Driver();
  static Driver& instance();

  // Both are as ZE_AFFINITY_MASK and ZE_FLAT_DEVICE_HIERARCHY have it.
  const std::vector<Device*>& cards() const { return cards_; }
  const std::vector<Device*>& devices() const { return devices_; }

 private:
  std::vector<Device*> cards_;
  std::vector<Device*> devices_;
};

}  // namespace gpumock::level_zero
