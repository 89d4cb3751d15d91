#include "core/sim/budget.hpp"

#include <algorithm>

#include "core/config/options.hpp"

namespace gpumock::core {

std::uint64_t device_memory_left() {
  return options().memory_limit - std::min(options().memory_limit, usage().device_bytes);
}

std::optional<Reservation> reserve_device_memory(std::uint64_t bytes) {
  if (bytes > device_memory_left()) return std::nullopt;
  return Reservation(bytes);
}

}  // namespace gpumock::core
