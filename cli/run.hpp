// `gpumock run`
#pragma once

#include <string>
#include <vector>

namespace gpumock::core {
struct OptionRow;
}

namespace gpumock::cli {

inline constexpr int usage_status = 2;

struct GivenOption {
  const core::OptionRow* row;
  std::string value;
};

// Returns the exit status. Throws core::InputError for a bad option, before the command starts.
int run(const std::vector<GivenOption>& given, const std::vector<std::string>& command);

}  // namespace gpumock::cli
