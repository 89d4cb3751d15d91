// Translates a command on reserved addresses (virtual memory) to the physical memory behind them.
#pragma once

#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

// Call this on submission. It adds the mappings that the command names to its uses. Returns false,
// with a finding, for a transfer of bytes that it may not access.
bool bind_to_mappings(Command& command);

// Call this after the command has run. It translates the footprint to physical memory, and does the
// work of follow_undefined_bytes().
void follow_through_mappings(const Command& command, Task& task, RunResult& result);

}  // namespace gpumock::core
