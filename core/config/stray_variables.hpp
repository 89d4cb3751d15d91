// Variables that look like one of gpumock's, mistyped.
#pragma once

namespace gpumock::core {

// A note on standard error for each. It is no error, since the variable may be the program's own.
void note_mistyped_variables();

}  // namespace gpumock::core
