// Findings as the journal and the JSON reports hold them.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/report/finding.hpp"

namespace gpumock::core {

class Journal;

using Json = nlohmann::ordered_json;

inline constexpr int report_format_version = 1;

// An indent of -1 gives one line.
std::string json_text(const Json& json, int indent);
Json number_or_null(const std::optional<int>& value);

Json stacks_to_json(const std::vector<Stack>& stacks);
Json finding_to_json(const Finding& finding);
// The program shares the journal's memory, so a wild write may have left text that is no finding.
std::optional<Finding> parse_finding(std::string_view text);

// Equal findings of several processes become one.
std::vector<Finding> findings_in(const Journal& journal);

}  // namespace gpumock::core
