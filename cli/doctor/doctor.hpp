// `gpumock doctor`
#pragma once

#include <string>

namespace gpumock::cli {

// Returns the exit status. `program` may be empty; throws core::InputError if it is not found.
int doctor(const std::string& program, double timeout_seconds);

}  // namespace gpumock::cli
