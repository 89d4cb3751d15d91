// What a device says about itself.
#include <climits>

#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/device.hpp"
#include "mock_hip/objects/visible_devices.hpp"

namespace gpumock::hip {
namespace {

int attribute_of(const Device& device, int attribute) {
  const unsigned offset = attribute == hipDeviceAttributePciBusId ? device.place : 0;
  return static_cast<int>(limit(attribute) + offset);
}

std::string pci_address_of(const Device& device) {
  return fmt::format("{:04x}:{:02x}:{:02x}.0", attribute_of(device, hipDeviceAttributePciDomainID),
                     attribute_of(device, hipDeviceAttributePciBusId),
                     attribute_of(device, hipDeviceAttributePciDeviceId));
}

// AMD's are 16 hexadecimal digits, as text.
hipUUID uuid_of(const Device& device) {
  hipUUID uuid{};
  uuid_digits(device.place).copy(uuid.bytes, sizeof uuid.bytes);
  return uuid;
}

// The last, hexadecimal digit of the processor's name.
int stepping() {
  const std::string processor = profile().target.substr(0, profile().target.find(':'));
  return processor.empty() ? 0 : static_cast<int>(std::strtol(&processor.back(), nullptr, 16));
}

constexpr hipDeviceArch_t architecture_features{.hasGlobalInt32Atomics = 1,
                                                .hasGlobalFloatAtomicExch = 1,
                                                .hasSharedInt32Atomics = 1,
                                                .hasSharedFloatAtomicExch = 1,
                                                .hasFloatAtomicAdd = 1,
                                                .hasGlobalInt64Atomics = 1,
                                                .hasSharedInt64Atomics = 1,
                                                .hasDoubles = 1,
                                                .hasWarpVote = 1,
                                                .hasWarpBallot = 1,
                                                .hasWarpShuffle = 1,
                                                .hasThreadFenceSystem = 1,
                                                .has3dGrid = 1};

template <typename Properties>
Result<> give_properties(Properties* output, int ordinal) {
  constexpr bool is_newer = std::is_same_v<Properties, hipDeviceProp_tR0600>;
  Properties& properties = TRY(given(output, "prop"));
  const Device& device = TRY(lookup_device(ordinal));
  properties = {};
  profile().name.copy(properties.name, sizeof properties.name - 1);
  profile().target.copy(properties.gcnArchName, sizeof properties.gcnArchName - 1);
  properties.totalGlobalMem = profile().total_memory;
  properties.arch = architecture_features;
#define PROPERTY(name, member) properties.member = attribute_of(device, hipDeviceAttribute##name);
#define NEWER_PROPERTY(name, member) \
  if constexpr (is_newer) PROPERTY(name, member)
#define ATTRIBUTE(name)
#define NEWER_ATTRIBUTE(name)
#include "mock_hip/device_attributes.def"
#undef PROPERTY
#undef NEWER_PROPERTY
#undef ATTRIBUTE
#undef NEWER_ATTRIBUTE
  if constexpr (is_newer) {
    properties.uuid = uuid_of(device);
    properties.hostRegisterSupported = attribute_of(device, v6::HostRegisterSupported);
    properties.memoryPoolSupportedHandleTypes = limit(v6::MemoryPoolSupportedHandleTypes);
  } else {
    properties.gcnArch = properties.major * 100 + properties.minor * 10 + stepping();
  }
  return {};
}

}  // namespace

Result<> get_device_properties(hipDeviceProp_t* properties, int ordinal) {
  return give_properties(properties, ordinal);
}

Result<> get_device_properties_r0600(hipDeviceProp_tR0600* properties, int ordinal) {
  return give_properties(properties, ordinal);
}

Result<> device_get_attribute(int* value, hipDeviceAttribute_t which, int ordinal) {
  TRY(given(value, "pi"));
  const Device& device = TRY(lookup_device(ordinal));
  const int attribute = number(which);
  if (attribute == hipDeviceAttributeTotalGlobalMem) {
    return give(value, static_cast<int>(std::min<size_t>(profile().total_memory, INT_MAX)));
  }
  if (!profile().attributes.contains(attribute)) return reject_value("attr", attribute);
  return give(value, attribute_of(device, attribute));
}

Result<> device_get_name(char* name, int length, hipDevice_t ordinal) {
  TRY(lookup_device(ordinal));
  return give_truncated(name, length, profile().name);
}

Result<> device_get_uuid(hipUUID* uuid, hipDevice_t ordinal) {
  return give(uuid, uuid_of(TRY(lookup_device(ordinal))));
}

Result<> device_total_mem(size_t* bytes, hipDevice_t ordinal) {
  return give(bytes, TRY(lookup_device(ordinal)).total_memory());
}

Result<> device_compute_capability(int* major, int* minor, hipDevice_t ordinal) {
  const Device& device = TRY(lookup_device(ordinal));
  TRY(give(major, attribute_of(device, hipDeviceAttributeComputeCapabilityMajor), "major"));
  return give(minor, attribute_of(device, hipDeviceAttributeComputeCapabilityMinor), "minor");
}

Result<> device_get_pci_bus_id(char* text, int length, int ordinal) {
  const std::string address = pci_address_of(TRY(lookup_device(ordinal)));
  TRY(give_truncated(text, length, address));
  REQUIRE_VALID(static_cast<size_t>(length) > address.size(), "len is {}, but the id takes {}",
                length, address.size() + 1);
  return {};
}

Result<> device_get_by_pci_bus_id(int* ordinal, const char* text) {
  const std::string wanted = TRY(core::host_string(text, hipErrorInvalidValue, "pciBusId"));
  const auto without_function = [](const std::string& id) { return id.substr(0, id.find('.')); };
  for (const Device* device : devices()) {
    if (strcasecmp(without_function(pci_address_of(*device)).c_str(),
                   without_function(wanted).c_str()) == 0) {
      return give(ordinal, device->ordinal());
    }
  }
  return Failure{hipErrorInvalidValue};
}

}  // namespace gpumock::hip
