// Finding the name that someone meant to type. Case never counts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpumock::core {

// How many letters must be added, dropped, replaced or swapped with their neighbour.
std::size_t edit_distance(std::string_view a, std::string_view b);

// The known name that differs least, or else the shortest that contains this one, as
// CL_DEVICE_TYPE_GPU does "gpu". Null if none resembles it.
const std::string* likely_meant(std::string_view name, const std::vector<std::string>& known);

}  // namespace gpumock::core
