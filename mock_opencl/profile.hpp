// Reads the "opencl" section of a profile.
#pragma once

#include <vector>

#include "core/config/options.hpp"
#include "mock_opencl/properties.hpp"

namespace gpumock::opencl {

struct PlatformProfile {
  Properties platform;
  Properties device;  // a platform's devices are all alike
  unsigned devices = 1;
  bool resolves_unadvertised = false;
};

// Both throw core::InputError.
std::vector<PlatformProfile> read_platform_profiles(const core::Options& options);
void check_profile(const core::Setting& section);

}  // namespace gpumock::opencl
