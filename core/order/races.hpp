// Raises `race` for two commands that touch the same bytes, one writing, with nothing between them.
#pragma once

#include "core/order/activity.hpp"
#include "core/sim/command.hpp"

namespace gpumock::core {

// For a command that has run: a launch has only the accesses that its stand-in declared.
void check_races(const Command& command, const Ref<Activity>& activity, const Clock& clock);

}  // namespace gpumock::core
