// `gpumock run`
#pragma once

#include <string>
#include <vector>

#include "cli/environment.hpp"

namespace gpumock::cli {

// Returns the exit status. Throws core::InputError or CannotRun, before the command starts.
int run(const core::OptionSet& options, const std::vector<std::string>& command);

}  // namespace gpumock::cli
