#include "core/stream_api/device.hpp"

#include "core/stream_api/calls.hpp"

namespace gpumock::core::stream_api {

Device::Device(const Kind& kind, const Driver& driver, int ordinal)
    : Object(kind), driver_(driver), ordinal_(ordinal) {
  make_permanent();
  set_name(fmt::format("device {}", ordinal));
}

std::size_t Device::free_memory() const { return total_memory() - used_memory_; }

Result<> Device::take_memory(std::size_t bytes) {
  // Programs find the largest size by trying, so this is an answer rather than a mistake.
  if (bytes > free_memory()) return Failure{codes::out_of_memory};
  used_memory_ += bytes;
  return {};
}

}  // namespace gpumock::core::stream_api
