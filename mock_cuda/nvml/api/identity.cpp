// How a device is found and named.
#include <cstddef>
#include <cstdio>
#include <cstring>

#include "mock_cuda/nvml/abi/entry_points.hpp"

namespace gpumock::nvml {
namespace {

constexpr std::string_view uuid_prefix = "GPU-";

std::string uuid_text(const Device& device) {
  std::string text(uuid_prefix);
  const CUuuid uuid = device.state().uuid;
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

nvmlPciInfo_t pci_info_of(const Device& device) {
  const auto [domain, bus, slot] = device.state().pci_address;
  nvmlPciInfo_t pci{
      .domain = domain,
      .bus = bus,
      .device = slot,
      .pciDeviceId =
          static_cast<unsigned>(profile().attributes.at(CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID)),
      .pciSubSystemId =
          static_cast<unsigned>(profile().attributes.at(CU_DEVICE_ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID))};
  std::snprintf(pci.busIdLegacy, sizeof pci.busIdLegacy, NVML_DEVICE_PCI_BUS_ID_LEGACY_FMT, domain,
                bus, slot);
  std::snprintf(pci.busId, sizeof pci.busId, NVML_DEVICE_PCI_BUS_ID_FMT, domain, bus, slot);
  return pci;
}

template <typename Predicate>
Result<> give_device_if(nvmlDevice_t* output, Predicate is_wanted) {
  TRY(given(output));
  const auto found = std::ranges::find_if(devices(), is_wanted);
  if (found == devices().end()) return Failure{NVML_ERROR_NOT_FOUND};
  return give(output, core::handle_of(**found));
}

}  // namespace

Result<> get_count(unsigned* count) { return give(count, profile().devices); }

Result<> get_handle_by_index(unsigned index, nvmlDevice_t* device) {
  REQUIRE(index < devices().size(), NVML_ERROR_INVALID_ARGUMENT,
          "there is no device {}; the last is {}", index, devices().size() - 1);
  return give(device, core::handle_of(*devices()[index]));
}

Result<> get_handle_by_uuid(const char* uuid, nvmlDevice_t* output) {
  std::string text = TRY(core::host_string(uuid, NVML_ERROR_INVALID_ARGUMENT, "uuid"));
  if (!text.starts_with(uuid_prefix)) text.insert(0, uuid_prefix);
  return give_device_if(output, [&](const Device* device) { return uuid_text(*device) == text; });
}

Result<> get_handle_by_pci_bus_id(const char* id, nvmlDevice_t* output) {
  std::string text = TRY(core::host_string(id, NVML_ERROR_INVALID_ARGUMENT, "pciBusId"));
  if (std::ranges::count(text, ':') == 1) text.insert(0, "0:");
  std::array<unsigned, 3> address{};
  REQUIRE(std::sscanf(text.c_str(), "%x:%x:%x", &address[0], &address[1], &address[2]) == 3,
          NVML_ERROR_INVALID_ARGUMENT, "pciBusId is \"{}\"", id);
  return give_device_if(
      output, [&](const Device* device) { return device->state().pci_address == address; });
}

Result<> get_index(Device& device, unsigned* index) { return give(index, device.index()); }

Result<> get_name(Device& /*device*/, char* name, unsigned length) {
  return give_text(name, length, profile().name);
}

Result<> get_uuid(Device& device, char* uuid, unsigned length) {
  return give_text(uuid, length, uuid_text(device));
}

Result<> get_pci_info(Device& device, nvmlPciInfo_t* pci) { return give(pci, pci_info_of(device)); }

// The struct was shorter then.
Result<> get_old_pci_info(Device& device, nvmlPciInfo_t* pci) {
  constexpr std::size_t size = offsetof(nvmlPciInfo_t, busId);
  TRY(core::require_host_range(pci, size, NVML_ERROR_INVALID_ARGUMENT, "pci"));
  const nvmlPciInfo_t whole = pci_info_of(device);
  std::memcpy(pci, &whole, size);
  return {};
}

}  // namespace gpumock::nvml
