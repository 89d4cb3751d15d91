#pragma once

#include <set>

#include "cuda_hip/device.hpp"
#include "cuda_hip/stream_calls.hpp"
#include "engine/cuda_grid.hpp"
#include "mock_hip/hip.hpp"
#include "mock_hip/profile.hpp"

namespace gpumock::hip {

class Pool;

inline constexpr cuda_hip::Driver driver{.alignment = 256, .pool_granule = 256};

inline constexpr hipError_t device_lost = hipErrorLaunchFailure;

class Device : public cuda_hip::Device {
 public:
  static constexpr core::Kind kind{"hipDevice_t"};

  Device(int ordinal, unsigned place);

  size_t total_memory() const override { return profile().total_memory; }
  // These release the lock meanwhile, and fail once a command on the device has.
  Result<> await(const core::Tasks& tasks);
  Result<> await_work() { return await(streams.unfinished()); }
  Result<> answer_poll(bool are_finished);
  // A wait that the application asked for, after which pools shrink.
  Result<> synchronize(const core::Tasks& tasks);

  // In the machine, whichever devices are hidden. Its UUID and its bus go by that.
  const unsigned place;
  core::StreamFamily streams{stream_codes};
  cuda_hip::Health health;
  // Each is made on first need.
  Pool* default_pool = nullptr;
  Pool* graph_pool = nullptr;

  std::shared_ptr<engine::DeviceHeap> heap;

  unsigned flags = hipDeviceScheduleSpin;
  size_t stack_bytes = 1024;
  std::set<const Device*> enabled_peers;
};

const std::vector<Device*>& devices();
Result<Device&> lookup_device(int ordinal, hipError_t code = hipErrorInvalidDevice);
Device& current_device();
// Between tests.
void recover_devices();

// For an object of one device that is given with an object of another.
Result<> require_same_device(const core::Object& first, const Device& first_device,
                             const core::Object& second, const Device& second_device,
                             hipError_t code);

}  // namespace gpumock::hip
