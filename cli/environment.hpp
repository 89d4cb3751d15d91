// Sets this process's variables so that its children run with the options: on the fakes alone, or
// under the layer on real drivers.
#pragma once

#include <string>
#include <vector>

#include "core/process/option_table.hpp"

namespace gpumock::cli {

struct GivenOption {
  const core::OptionRow* row;
  std::string value;
};

// Returns the options. `icds`, if any, take the place of the fake OpenCL. Throws core::InputError
// for a bad option.
core::OptionSet enter_environment(const std::vector<GivenOption>& given, const std::string& program,
                                  const std::vector<std::string>& icds = {});

// Where PATH has the program; the name itself if it has a slash, or is not found.
std::string path_of(const std::string& program);

}  // namespace gpumock::cli
