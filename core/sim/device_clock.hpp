// Device time is virtual: it passes only as commands run and the clock is read, so it is the same
// in every run. That lasts until an application asks how it relates to the host's real clock.
#pragma once

#include <chrono>
#include <cstdint>

namespace gpumock::core {

// In nanoseconds. Each reading is later than the one before.
std::uint64_t read_device_clock();
void pass_device_time(std::uint64_t nanoseconds);
// From now on, device time passes at least as fast as CLOCK_MONOTONIC_RAW, which this returns.
std::uint64_t tie_clock_to_host();

// The host's time, to within a few milliseconds, at next to no cost.
std::chrono::milliseconds coarse_now();

}  // namespace gpumock::core
