// Tells the watch on host memory (order/host_buffers.hpp) what each command does to it.
#pragma once

#include "core/sim/command.hpp"

namespace gpumock::core {

void watch_host_sides(const Command& command, const Ref<Activity>& activity);
// Around running it. The first returns false if its memory is gone, so that it must not run.
bool begin_host_sides(const Command& command, const Activity& activity);
void end_host_sides(const Command& command);
// In place of those two, for a command that does not run.
void cancel_host_sides(const Command& command, const Activity& activity);

}  // namespace gpumock::core
