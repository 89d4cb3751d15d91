// The `memory-limit` option: how much device memory the process may hold, over all its devices.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

namespace gpumock::core {

// The bytes count against the limit until this is destroyed or assigned to.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept
      : bytes_(std::exchange(other.bytes_, 0)), period_(other.period_) {}
  Reservation& operator=(Reservation other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(period_, other.period_);
    return *this;
  }
  ~Reservation() {
    if (bytes_ != 0) give_back();
  }

 private:
  void give_back() const;

  friend std::optional<Reservation> reserve_device_memory(std::uint64_t bytes);
  std::uint64_t bytes_ = 0;
  std::uint64_t period_ = 0;
};

// Empty if the limit leaves no room. That is no mistake of the caller's, so raise no finding.
std::optional<Reservation> reserve_device_memory(std::uint64_t bytes);
// Under the limit; beyond any device's size if there is none.
std::uint64_t device_memory_left();
// For a test: what earlier ones have left behind counts no more.
void forget_reservations();

}  // namespace gpumock::core
