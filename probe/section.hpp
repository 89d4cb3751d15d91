// Writing a profile's section.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/support/json.hpp"

namespace gpumock::probe {

using core::Json;

void say_section(const Json& section);
// Says nothing if there are no names.
void note_names(std::string_view what, const std::vector<std::string>& names);
// How many devices are like the first, which is the one to record. `kinds` describes each.
std::size_t count_like_first(const std::vector<std::string>& kinds, std::string_view variable);

}  // namespace gpumock::probe
