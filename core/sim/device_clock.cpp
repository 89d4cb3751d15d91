#include "core/sim/device_clock.hpp"

#include <algorithm>
#include <ctime>
#include <optional>

namespace gpumock::core {
namespace {

constexpr std::uint64_t clock_tick_ns = 1000;

// A real clock has run since boot, and programs take a time near zero for a missing one.
std::uint64_t device_time = 1'000'000'000;
constinit std::optional<std::uint64_t> lead_over_host;  // modulo 2^64

std::uint64_t raw_host_time_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

}  // namespace

std::uint64_t read_device_clock() {
  if (lead_over_host) device_time = std::max(device_time, raw_host_time_ns() + *lead_over_host);
  return device_time += clock_tick_ns;
}

void pass_device_time(std::uint64_t nanoseconds) { device_time += nanoseconds; }

std::uint64_t tie_clock_to_host() {
  const std::uint64_t host_time = raw_host_time_ns();
  lead_over_host = read_device_clock() - host_time;
  return host_time;
}

std::chrono::milliseconds coarse_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::milliseconds(now.tv_nsec / 1'000'000);
}

}  // namespace gpumock::core
