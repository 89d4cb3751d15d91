// How much a program asks of its devices, for the summary and for tests. It needs the lock.
#pragma once

#include <cstdint>
#include <utility>

namespace gpumock::core {

struct Usage {
  std::uint64_t launches = 0;
  std::uint64_t bytes_copied = 0;
  std::uint64_t device_bytes = 0;
  std::uint64_t peak_device_bytes = 0;
};

// This process's, since the last test began.
const Usage& usage();
// For a test: what earlier ones have done or left behind counts no more.
void restart_usage();

void count_launch();
void count_copy(std::uint64_t bytes);

// The bytes count as device memory until this is destroyed or assigned to.
class Reservation {
 public:
  Reservation() = default;
  explicit Reservation(std::uint64_t bytes);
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

  std::uint64_t bytes_ = 0;
  std::uint64_t period_ = 0;
};

}  // namespace gpumock::core
