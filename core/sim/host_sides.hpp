// Tells the checks of host memory (order/host_buffers.hpp, host_pages.hpp and host_copies.hpp) what
// each command does to that memory.
#pragma once

#include "core/sim/allocation.hpp"
#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

void watch_host_sides(const Command& command, Task& task);
// Call these around running the command. The first returns false if its host memory is gone, so
// that it must not run. The second returns true if the host may be polling for its result, and must
// therefore count as knowing of it.
bool begin_host_sides(const Command& command, Task& task);
bool end_host_sides(const Command& command, Task& task, const RunResult& result);
// Stops guarding memory that a running kernel turns out to use, although no argument names it.
void hand_to_running_command(const Allocation& memory);
// In place of begin and end, for a command that does not run.
void cancel_host_sides(const Command& command, const Task& task);

}  // namespace gpumock::core
