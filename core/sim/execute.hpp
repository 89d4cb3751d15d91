// What running a command does and costs, apart from when it runs.
#pragma once

#include <cstdint>

#include "core/sim/command.hpp"

namespace gpumock::core {

// For every action but a host call. Returns false if it failed. May release the lock meanwhile.
bool execute(const Command& command);

// As reports call it: "copy".
const char* action_name(const Command& command);

// Whether it uses the application's own memory or code.
bool reaches_into_host(const Command& command);

std::uint64_t device_time_ns(const Command& command);

}  // namespace gpumock::core
