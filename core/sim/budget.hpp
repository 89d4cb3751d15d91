// The `memory-limit` option: how much device memory the process may hold, over all its devices.
#pragma once

#include <optional>

#include "core/report/usage.hpp"

namespace gpumock::core {

// Empty if the limit leaves no room. That is no mistake of the caller's, so raise no finding.
std::optional<Reservation> reserve_device_memory(std::uint64_t bytes);
// Under the limit; beyond any device's size if there is none.
std::uint64_t device_memory_left();

}  // namespace gpumock::core
