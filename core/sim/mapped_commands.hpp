// How the executor takes a command on reserved addresses to the physical memory behind them.
#pragma once

#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

// As it is submitted: makes it use the mappings that it names. Returns false, with a finding, for a
// transfer of bytes that it may not access.
bool bind_to_mappings(Command& command);

// Once it has run: puts its footprint in terms of physical memory, and does what
// follow_undefined_bytes() does for any other command.
void follow_through_mappings(const Command& command, Task& task, RunResult& result);

}  // namespace gpumock::core
