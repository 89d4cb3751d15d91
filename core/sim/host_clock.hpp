// Device time is virtual, until an application asks how it relates to the host's real clock.
#pragma once

#include <cstdint>

namespace gpumock::core {

// From now on, device time passes at least as fast as CLOCK_MONOTONIC_RAW, which this returns.
std::uint64_t tie_clock_to_host();
// What device time must have reached by now; 0 while it is not tied.
std::uint64_t least_device_time();

}  // namespace gpumock::core
