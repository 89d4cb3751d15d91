// Writing a profile's section. A Json is the finished text of a value.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/support/json_string.hpp"

namespace gpumock::probe {

using Json = std::string;
using Members = std::vector<std::pair<std::string, Json>>;
using core::json_string;

inline Json json_bool(bool value) { return value ? "true" : "false"; }
Json json_list(const std::vector<Json>& items);
Json json_strings(const std::vector<std::string>& texts);
Json json_object(const Members& members);

void say_section(const Members& members);
// Says nothing if there are no names.
void note_names(std::string_view what, const std::vector<std::string>& names);
// How many devices are like the first, which is the one to record. `kinds` describes each.
std::size_t count_like_first(const std::vector<std::string>& kinds, std::string_view variable);

}  // namespace gpumock::probe
