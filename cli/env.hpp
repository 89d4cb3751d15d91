// `gpumock env`
#pragma once

#include <string>
#include <vector>

#include "cli/environment.hpp"

namespace gpumock::cli {

// The variables under which `program`, which may be empty, runs on the fakes with the options.
// `format` is sh, plain or json. Throws core::InputError.
std::string variables_text(const std::vector<GivenOption>& given, const std::string& format,
                           const std::string& program);

}  // namespace gpumock::cli
