// Variables that look like one of gpumock's, mistyped.
#pragma once

#include <string>
#include <string_view>

namespace gpumock::core {

// The variable that `name` is a slip for; empty if there is none.
std::string variable_meant_by(std::string_view name);

// A note on standard error for each. It is no error, since the variable may be the program's own.
void note_mistyped_variables();

}  // namespace gpumock::core
