// `gpumock compare`
#pragma once

#include "cli/environment.hpp"

namespace gpumock::cli {

struct CompareFlags {
  std::string record;   // only run on the drivers that the options choose, and write this
  std::string against;  // in place of the other run
};

// Returns the exit status. Throws core::InputError or CannotRun.
int compare(const std::vector<GivenOption>& given, const CompareFlags& flags,
            const std::vector<std::string>& command);

}  // namespace gpumock::cli
