#include "mock_cuda/driver/objects/device.hpp"

#include <algorithm>

#include "core/config/device_uuid.hpp"
#include "core/support/immortal.hpp"
#include "mock_cuda/driver/objects/visible_devices.hpp"

namespace gpumock::cuda {
namespace {

struct Devices : std::vector<Device*> {};

}  // namespace

size_t Device::taken_memory(size_t used) const {
  return used + active_contexts * profile().context_memory;
}

const std::vector<Device*>& devices() { return core::immortal<Devices>(); }

Result<> make_visible_devices() {
  auto& all = core::immortal<Devices>();
  const std::vector<unsigned> indices = TRY(read_visible_devices());
  for (const unsigned index : indices)
    all.push_back(&create<Device>(static_cast<int>(all.size()), index));
  return {};
}

Result<Device&> lookup_device(CUdevice ordinal, CUresult code) {
  REQUIRE(ordinal >= 0 && static_cast<size_t>(ordinal) < devices().size(), code,
          "there is no device {}; the last is {}", ordinal, std::ssize(devices()) - 1);
  return *devices()[ordinal];
}

CUuuid uuid_of(unsigned index) {
  CUuuid uuid{};
  core::device_uuid(index).copy(uuid.bytes, sizeof uuid.bytes);
  return uuid;
}

std::array<unsigned, 3> pci_address_of(unsigned index) {
  const auto part = [&](int attribute) {
    return static_cast<unsigned>(attribute_of(index, attribute));
  };
  return {part(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID), part(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
          part(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)};
}

int attribute_of(unsigned index, int attribute) {
  return limit(attribute) +
         (attribute == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID ? static_cast<int>(index) : 0);
}

unsigned architecture() {
  return limit(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10U +
         limit(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

}  // namespace gpumock::cuda
