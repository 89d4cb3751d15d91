#include "mock_cuda/driver/objects/device.hpp"

#include <algorithm>

#include "core/support/immortal.hpp"

namespace gpumock::cuda {
namespace {

constexpr size_t device_page_bytes = size_t{2} << 20;

struct Devices : std::vector<Device*> {
  Devices() {
    while (size() < profile().devices) push_back(&create<Device>(static_cast<int>(size())));
  }
};

}  // namespace

size_t Device::taken_memory(size_t used) const {
  return core::round_up(used, device_page_bytes) + active_contexts * profile().context_memory;
}

const std::vector<Device*>& devices() { return core::immortal<Devices>(); }

Result<Device&> lookup_device(CUdevice ordinal, CUresult code) {
  REQUIRE(ordinal >= 0 && static_cast<size_t>(ordinal) < devices().size(), code,
          "there is no device {}; the last is {}", ordinal, devices().size() - 1);
  return *devices()[ordinal];
}

unsigned architecture() {
  return limit(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10U +
         limit(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

}  // namespace gpumock::cuda
