// Reads the "opencl" section of a profile.
#pragma once

#include <optional>
#include <vector>

#include "core/config/options.hpp"
#include "mock_opencl/properties.hpp"

namespace gpumock::opencl {

// The formats for each of those kinds of access to each of those types of image.
struct ImageFormatList {
  std::vector<std::uint64_t> flags;
  std::vector<std::uint64_t> types;
  std::vector<cl_image_format> formats;
};

struct PlatformProfile {
  std::vector<cl_image_format> image_formats(cl_mem_flags flags, cl_mem_object_type type) const;

  Properties platform;
  Properties device;  // a platform's devices are all alike
  unsigned devices = 1;
  bool resolves_unadvertised = false;
  std::optional<std::vector<ImageFormatList>> image_format_lists;  // none for the usual formats
};

// Both throw core::InputError.
std::vector<PlatformProfile> read_platform_profiles(const core::Options& options);
void check_profile(const core::Setting& section);

}  // namespace gpumock::opencl
