#pragma once

#include <string_view>
#include <vector>

#include "mock_opencl/opencl.hpp"
#include "mock_opencl/profile.hpp"

namespace gpumock::opencl {

class Device;

class Platform : public core::Object {
 public:
  KNOWN_BY(cl_platform_id, "released", "platform", CL_INVALID_PLATFORM);

  Platform(unsigned index, PlatformProfile profile);

  unsigned index() const { return index_; }
  const PlatformProfile& profile() const { return profile_; }
  bool advertises(std::string_view extension) const;
  // 0 if it does not advertise it.
  cl_version version_of(std::string_view extension) const;
  // Fails, with no finding, if there is none.
  Result<std::vector<Device*>> devices_of_type(cl_device_type type) const;
  void create_devices();

  bool is_known_to_loader = false;

 private:
  unsigned index_;
  PlatformProfile profile_;
  std::vector<cl_name_version> extensions_;
  std::vector<Device*> devices_;
};

const std::vector<Platform*>& platforms();

}  // namespace gpumock::opencl
