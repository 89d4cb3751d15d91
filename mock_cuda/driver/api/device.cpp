#include "mock_cuda/driver/objects/device.hpp"

#include <algorithm>
#include <cstdio>

#include "mock_cuda/driver/abi/entry_points.hpp"

namespace gpumock::cuda {

Result<> device_get_count(int* count) { return give(count, static_cast<int>(devices().size())); }

Result<> device_get(CUdevice* device, int ordinal) {
  TRY(given(device, "device"));
  *device = TRY(lookup_device(ordinal)).ordinal();
  return {};
}

Result<> device_get_name(char* name, int length, CUdevice device) {
  TRY(given(name, "name"));
  TRY(lookup_device(device));
  return give_truncated(name, length, profile().name);
}

Result<> device_get_uuid(CUuuid* uuid, CUdevice device) {
  TRY(given(uuid, "uuid"));
  return give(uuid, uuid_of(TRY(lookup_device(device)).index()));
}

Result<> device_get_luid(char* /*luid*/, unsigned* /*node_mask*/, CUdevice device) {
  TRY(lookup_device(device));
  // Only Windows has them.
  return Failure{CUDA_ERROR_NOT_SUPPORTED};
}

Result<> device_total_mem(size_t* bytes, CUdevice device) {
  TRY(give(bytes, 0));
  TRY(lookup_device(device));
  return give(bytes, profile().total_memory);
}

Result<> device_get_attribute(int* value, CUdevice_attribute attribute, CUdevice ordinal) {
  TRY(given(value, "pi"));
  const Device& device = TRY(lookup_device(ordinal));
  const int wanted = number(attribute);
  REQUIRE_VALID(wanted <= profile().last_attribute && profile().attributes.contains(wanted),
                "this driver has no attribute {}", wanted);
  return give(value, attribute_of(device.index(), wanted));
}

Result<> device_compute_capability(int* major, int* minor, CUdevice device) {
  TRY(given(minor, "minor"));
  TRY(device_get_attribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  return device_get_attribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

Result<> device_get_properties(CUdevprop* properties, CUdevice device) {
  TRY(given(properties, "prop"));
  TRY(lookup_device(device));
  return give(properties,
              {.maxThreadsPerBlock = limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
               .maxThreadsDim = {limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                                 limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                                 limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
               .maxGridSize = {limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                               limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                               limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
               .sharedMemPerBlock = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
               .totalConstantMemory = limit(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY),
               .SIMDWidth = limit(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
               .memPitch = limit(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
               .regsPerBlock = limit(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
               .clockRate = limit(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
               .textureAlign = limit(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)});
}

Result<> device_get_pci_bus_id(char* id, int length, CUdevice ordinal) {
  TRY(given(id, "pciBusId"));
  const auto [domain, bus, slot] = pci_address_of(TRY(lookup_device(ordinal)).index());
  const std::string text = fmt::format("{:04X}:{:02X}:{:02X}.0", domain, bus, slot);
  TRY(give_truncated(id, length, text));
  REQUIRE_VALID(static_cast<size_t>(length) > text.size(), "len is {}, but the id needs {}", length,
                text.size() + 1);
  return {};
}

Result<> device_get_by_pci_bus_id(CUdevice* ordinal, const char* id) {
  TRY(given(ordinal, "dev"));
  std::string text = TRY(core::host_string(id, CUDA_ERROR_INVALID_VALUE, "pciBusId"));
  if (std::ranges::count(text, ':') == 1) text.insert(0, "0:");
  std::array<unsigned, 3> address{};
  REQUIRE_VALID(std::sscanf(text.c_str(), "%x:%x:%x", &address[0], &address[1], &address[2]) == 3,
                "pciBusId is \"{}\"", id);
  const auto found = std::ranges::find(
      devices(), address, [](const Device* device) { return pci_address_of(device->index()); });
  if (found == devices().end()) return Failure{CUDA_ERROR_INVALID_DEVICE};
  return give(ordinal, (*found)->ordinal());
}

Result<> device_get_exec_affinity_support(int* supported, CUexecAffinityType type,
                                          CUdevice device) {
  TRY(given(supported, "pi"));
  TRY(lookup_device(device));
  REQUIRE_VALID(number(type) == CU_EXEC_AFFINITY_TYPE_SM_COUNT, "type is {}", number(type));
  // It needs the multi-process service.
  return give(supported, 0);
}

}  // namespace gpumock::cuda
