// `gpumock run`
#pragma once

#include <string>
#include <vector>

#include "cli/environment.hpp"

namespace gpumock::cli {

// Returns the exit status. Throws core::InputError for a bad option, before the command starts.
int run(const std::vector<GivenOption>& given, const std::vector<std::string>& command);

}  // namespace gpumock::cli
