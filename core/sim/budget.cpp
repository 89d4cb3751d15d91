#include "core/sim/budget.hpp"

#include <algorithm>

#include "core/config/options.hpp"

namespace gpumock::core {
namespace {

std::uint64_t reserved_device_bytes = 0;
std::uint64_t reservation_period = 0;

}  // namespace

void Reservation::give_back() const {
  if (period_ == reservation_period) reserved_device_bytes -= bytes_;
}

void forget_reservations() {
  reserved_device_bytes = 0;
  ++reservation_period;
}

std::uint64_t device_memory_left() {
  return options().memory_limit - std::min(options().memory_limit, reserved_device_bytes);
}

std::optional<Reservation> reserve_device_memory(std::uint64_t bytes) {
  if (bytes > device_memory_left()) return std::nullopt;
  Reservation reservation;
  reservation.bytes_ = bytes;
  reservation.period_ = reservation_period;
  reserved_device_bytes += bytes;
  return reservation;
}

}  // namespace gpumock::core
