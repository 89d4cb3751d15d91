// `gpumock profile`
#pragma once

#include <string>
#include <vector>

#include "cli/probing.hpp"

namespace gpumock::cli {

struct ProfileFlags {
  std::string output;             // empty for standard output
  std::vector<std::string> apis;  // empty for each that has a device
  std::string platform;
  double timeout_seconds = default_probe_seconds;
};

// Returns the exit status. Throws core::InputError for a bad option or an unwritable file.
int record_profile(const ProfileFlags& flags);

}  // namespace gpumock::cli
