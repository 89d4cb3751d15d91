// Tells the watches on host memory (order/host_buffers.hpp, host_pages.hpp) what each command does
// to it.
#pragma once

#include "core/sim/allocation.hpp"
#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

void watch_host_sides(const Command& command, Task& task);
// Around running it. The first returns false if its memory is gone, so that it must not run. The
// second returns whether the host must be taken to know of it, since it may be polling.
bool begin_host_sides(const Command& command, Task& task);
bool end_host_sides(const Command& command, Task& task, const RunResult& result);
// For memory that a kernel turns out to use, and that its command has not declared.
void hand_to_running_command(const Allocation& memory);
// In place of begin and end, for a command that does not run.
void cancel_host_sides(const Command& command, const Task& task);

}  // namespace gpumock::core
