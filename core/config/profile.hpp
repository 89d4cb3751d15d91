// Profiles describe the simulated machine. Each fake reads the section named after its API.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/config/setting.hpp"

namespace gpumock::core {

struct BuiltInProfile {
  std::string_view name;
  std::string_view json;
};

// The files of profiles/, compiled in so that an installed gpumock has nothing to search for.
std::span<const BuiltInProfile> built_in_profiles();
bool is_built_in_profile(std::string_view name);

// With all that it inherits. Throws InputError.
Setting load_profile(const std::string& name_or_file);

}  // namespace gpumock::core
