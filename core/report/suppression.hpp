// Suppression files: one `rule:pattern` a line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/config/options.hpp"

namespace gpumock::core {

struct Finding;

// Against the entry point, and the function, file and library of every frame. It is for the
// caller to check a condition.
bool matches(const Suppression& suppression, const Finding& finding);

// As in LLVM's sanitizers: a substring, with * for any text and ^ and $ for the ends.
bool matches_pattern(std::string_view pattern, std::string_view text);

// Throws InputError.
std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& file);

}  // namespace gpumock::core
