// Watches the host memory of transfers in flight. A real device writes when it likes, so a source
// is compared only where nothing but the host can have changed it.
#pragma once

#include "layer/commands.hpp"

namespace gpumock::layer {

void watch_host_sides(const Command& command, Task& task);
void start_host_sides(const Command& command, const Task& task, bool has_run);

// From now on, a change to these bytes need not be the host's.
void distrust(const void* address, std::size_t size);
void distrust_all_host_memory();
// For when transfers are taken to have finished that may not have.
void distrust_host_writes_in_flight();

// Around the time in which the application's own code waits in a queue.
void begin_host_code();
void end_host_code();
bool awaits_host_code();

}  // namespace gpumock::layer
