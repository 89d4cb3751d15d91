// `gpumock sweep`
#pragma once

#include <string>
#include <vector>

#include "cli/environment.hpp"

namespace gpumock::cli {

struct SweepFlags {
  unsigned jobs = 0;
  double timeout_seconds = 0;
};

// Returns the exit status. Throws core::InputError for a bad option, before the command starts.
int sweep(const std::vector<GivenOption>& given, const SweepFlags& flags,
          std::vector<std::string> command);

}  // namespace gpumock::cli
