#include "mock_cuda/nvml/device.hpp"

#include "core/support/immortal.hpp"

namespace gpumock::nvml {
namespace {

struct Devices : std::vector<Device*> {
  Devices() {
    while (size() < profile().devices)
      push_back(&core::create_with_handle<Device>(nullptr, static_cast<unsigned>(size())));
  }
};

}  // namespace

const std::vector<Device*>& devices() { return core::immortal<Devices>(); }

Result<Device&> lookup_device(nvmlDevice_t handle) {
  return static_cast<Device&>(
      TRY(core::lookup(handle, Device::kind, NVML_ERROR_INVALID_ARGUMENT, Device::role)));
}

}  // namespace gpumock::nvml
