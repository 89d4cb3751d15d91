// Findings as workflow commands, which GitHub Actions shows beside their lines.
#pragma once

#include <string>
#include <vector>

#include "core/report/finding.hpp"

namespace gpumock::core {

std::string annotations_text(const std::vector<Finding>& findings);

}  // namespace gpumock::core
