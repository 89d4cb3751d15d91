#pragma once

#include "mock_level_zero/objects/device.hpp"

namespace gpumock::level_zero {

class Driver : public core::Object {
 public:
  using Handle = ze_driver_handle_t;
  static constexpr core::Kind kind{"ze_driver_handle_t"};
  static constexpr const char* role = "hDriver";

  Driver();
  static Driver& instance();

  const std::vector<Device*>& devices() const { return devices_; }

 private:
  std::vector<Device*> devices_;
};

}  // namespace gpumock::level_zero
