// `gpumock test`: as `gpumock run`, but on the drivers that the variables name for tests.
#pragma once

#include <string>
#include <vector>

#include "cli/environment.hpp"

namespace gpumock::cli {

// Returns the exit status. Throws core::InputError for a bad option or variable.
int run_test(const std::vector<GivenOption>& given, bool needs_fake,
             const std::vector<std::string>& command);

}  // namespace gpumock::cli
