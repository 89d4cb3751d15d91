#pragma once

#include <set>

#include "core/stream_api/device.hpp"
#include "core/streams/stream.hpp"
#include "mock_hip/hip.hpp"
#include "mock_hip/profile.hpp"

namespace gpumock::hip {

class Pool;

inline constexpr shared::Driver driver{.alignment = 256, .pool_granule = 256};

class Device : public shared::Device {
 public:
  static constexpr core::Kind kind{"hipDevice_t"};

  explicit Device(int ordinal) : shared::Device(kind, hip::driver, ordinal) {}

  size_t total_memory() const override { return profile().total_memory; }
  // Releases the lock meanwhile.
  Result<> await_work() const;

  core::StreamFamily streams{stream_codes};
  // Each is made on first need.
  Pool* default_pool = nullptr;
  Pool* graph_pool = nullptr;

  unsigned flags = hipDeviceScheduleSpin;
  size_t stack_bytes = 1024;
  std::set<const Device*> enabled_peers;
};

const std::vector<Device*>& devices();
Result<Device&> lookup_device(int ordinal, hipError_t code = hipErrorInvalidDevice);
Device& current_device();

// For an object of one device that is given with an object of another.
Result<> require_same_device(const core::Object& first, const Device& first_device,
                             const core::Object& second, const Device& second_device,
                             hipError_t code);

}  // namespace gpumock::hip
