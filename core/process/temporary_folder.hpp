// This needs no lock.
#pragma once

#include <string>

namespace gpumock::core {

// Makes a folder that is removed when this process ends, however that happens. The path ends in a
// slash. Throws InputError.
std::string make_temporary_folder();

}  // namespace gpumock::core
