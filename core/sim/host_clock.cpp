#include "core/sim/host_clock.hpp"

#include <ctime>
#include <optional>

#include "core/sim/executor.hpp"

namespace gpumock::core {
namespace {

constinit std::optional<std::uint64_t> lead_over_host;  // modulo 2^64

std::uint64_t raw_host_time_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

}  // namespace

std::uint64_t tie_clock_to_host() {
  const std::uint64_t host_time = raw_host_time_ns();
  lead_over_host = executor().read_clock() - host_time;
  return host_time;
}

std::uint64_t least_device_time() {
  return lead_over_host ? raw_host_time_ns() + *lead_over_host : 0;
}

}  // namespace gpumock::core
