// Findings as the JSON reports hold them.
#pragma once

#include <vector>

#include "core/report/finding.hpp"
#include "core/support/json.hpp"

namespace gpumock::core {

inline constexpr int report_format_version = 1;

Json stacks_to_json(const std::vector<Stack>& stacks);
Json finding_to_json(const Finding& finding);

}  // namespace gpumock::core
