// Raises `race` for two commands that touch the same bytes, one writing, with nothing between them.
#pragma once

#include "core/order/footprint.hpp"
#include "core/order/task.hpp"

namespace gpumock::core {

// Tasks must come in an order that happens-before allows.
void check_races(const Footprint& footprint, const Task& task);

}  // namespace gpumock::core
