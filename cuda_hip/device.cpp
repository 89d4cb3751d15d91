#include "cuda_hip/device.hpp"

#include "core/sim/budget.hpp"
#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {

Device::Device(const Kind& kind, const Driver& driver, int ordinal)
    : Object(kind), driver_(driver), ordinal_(ordinal) {
  make_permanent();
  set_name(fmt::format("device {}", ordinal));
}

std::size_t Device::room() const {
  return total_memory() - std::min(taken_memory(used_memory_), total_memory());
}

std::size_t Device::free_memory() const { return std::min(room(), device_memory_left()); }

Result<> Device::take_memory(std::size_t bytes) {
  // Programs find the largest size by trying, so this is an answer rather than a mistake.
  if (bytes > room()) return Failure{codes::out_of_memory};
  used_memory_ += bytes;
  return {};
}

}  // namespace gpumock::cuda_hip
