// Moves the bytes of copies and fills.
#pragma once

#include "core/sim/command.hpp"

namespace gpumock::core {

// Each returns false if the application's memory faulted. They throw std::bad_alloc.
bool perform(const Copy& copy);
bool perform(const Fill& fill);

}  // namespace gpumock::core
