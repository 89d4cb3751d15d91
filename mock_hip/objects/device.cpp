#include "mock_hip/objects/device.hpp"

#include "core/os/lock.hpp"
#include "core/sim/executor.hpp"
#include "core/support/immortal.hpp"
#include "cuda_hip/device_heap.hpp"
#include "cuda_hip/value_operations.hpp"
#include "mock_hip/objects/memory.hpp"
#include "mock_hip/objects/stream.hpp"
#include "mock_hip/objects/thread_state.hpp"
#include "mock_hip/objects/visible_devices.hpp"

namespace gpumock::hip {
namespace {

bool has_made_devices = false;

struct Devices : std::vector<Device*> {
  Devices() {
    has_made_devices = true;
    for (const unsigned place : read_visible_devices()) {
      push_back(&create<Device>(static_cast<int>(size()), place));
    }
  }
};

// It grows for as long as the device has memory.
class GrowingHeap final : public engine::DeviceHeap {
 public:
  explicit GrowingHeap(Device& device) : device_(device) {}

  std::uint64_t allocate(size_t bytes) override {
    const core::MachineLock lock;
    return blocks_.allocate(
        new OwnMemory(cuda_hip::HeapBlocks::kind, Location::device, bytes, device_, device_),
        device_.total_memory());
  }

  bool release(std::uint64_t address) override {
    const core::MachineLock lock;
    return blocks_.release(address);
  }

 private:
  Device& device_;
  cuda_hip::HeapBlocks blocks_;
};

}  // namespace

Device::Device(int ordinal, unsigned place)
    : cuda_hip::Device(kind, hip::driver, ordinal),
      place(place),
      heap(std::make_shared<GrowingHeap>(*this)) {}

Result<> Device::await(const core::Tasks& tasks) {
  if (!cuda_hip::wait_or_give_up(tasks)) return Failure{hipErrorLaunchTimeOut};
  return health.notice_failures(streams, device_lost);
}

Result<> Device::answer_poll(bool are_finished) {
  return health.answer_poll(are_finished,
                            [&] { return health.notice_failures(streams, device_lost); });
}

Result<> Device::synchronize(const core::Tasks& tasks) {
  TRY(await(tasks));
  cuda_hip::release_unused_pool_memory(hip::driver);
  return {};
}

const std::vector<Device*>& devices() { return core::immortal<Devices>(); }

Result<Device&> lookup_device(int ordinal, hipError_t code) {
  REQUIRE(ordinal >= 0 && static_cast<size_t>(ordinal) < devices().size(), code,
          "there is no device {}; the last is {}", ordinal, devices().size() - 1);
  return *devices()[ordinal];
}

Device& current_device() { return *devices()[this_thread().device]; }

// Asking for devices() would fix the machine's shape.
void recover_devices() {
  if (!has_made_devices) return;
  for (Device* device : devices()) device->health.recover(device->streams);
}

Result<> require_same_device(const core::Object& first, const Device& first_device,
                             const core::Object& second, const Device& second_device,
                             hipError_t code) {
  if (&first_device == &second_device) return {};
  return core::reject(
      Rule::wrong_context, code,
      fmt::format("{} is of device {}, but {} is of device {}", first.describe(),
                  first_device.ordinal(), second.describe(), second_device.ordinal()),
      {&first, &second});
}

}  // namespace gpumock::hip
