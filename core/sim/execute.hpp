// What running a command does and costs, apart from when it runs.
#pragma once

#include <cstdint>

#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

// Gets the memory that the command will touch. Returns false, and says why, if there is none.
bool commit_memory(const Command& command);
// After that, for every action but a host call. It needs no lock. A launch may have no runner.
RunResult execute(const Command& command, const KernelRunner* runner);
// What it will touch, as far as that is known without running it.
Footprint foreseen_footprint(const Command& command);

// As reports call it: "copy".
const char* action_name(const Command& command);

// Whether it uses the application's own memory or code.
bool reaches_into_host(const Command& command);

std::size_t transferred_bytes(const Command& command);
std::uint64_t device_time_ns(const Command& command);

}  // namespace gpumock::core
