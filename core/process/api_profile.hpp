// The profile of a fake whose devices are all alike.
#pragma once

#include "core/config/setting.hpp"
#include "core/process/machine.hpp"

namespace gpumock::core {

// Reads the API's section on first use, which fixes the machine's shape. It is never destroyed.
template <auto read>
const auto& api_profile(const char* api) {
  static const auto& chosen = *[api] {
    const Options& options = fix_machine_shape();
    auto* profile = new auto(read(options.profile->at(api)));
    if (options.devices != 0) profile->devices = options.devices;
    return profile;
  }();
  return chosen;
}

}  // namespace gpumock::core
