#include "mock_opencl/objects/device.hpp"

#include "core/config/device_uuid.hpp"
#include "core/sim/device_clock.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/platform.hpp"
#include "mock_opencl/property_tables.hpp"

namespace gpumock::opencl {
namespace {

// cl_khr_device_uuid. The first platform's devices have the UUIDs of the fake CUDA's, as programs
// that use both APIs match them by that.
Result<> answer_identity(const Device& device, const Query& query) {
  if (!device.platform().advertises("cl_khr_device_uuid")) return query.unknown();
  const unsigned platform = device.platform().index();
  switch (query.name) {
    case CL_DEVICE_UUID_KHR:
      return query.answer_list(
          platform == 0 ? core::device_uuid(device.index())
                        : fmt::format("gpumock-cl{:02}-d{:02}", platform, device.index()));
    case CL_DRIVER_UUID_KHR:
      return query.answer_list(fmt::format("gpumock-driver{:02}", platform));
    case CL_DEVICE_LUID_KHR:
      return query.answer_list(std::string(CL_LUID_SIZE_KHR, '\0'));
    default:
      // Only Windows has a valid LUID, and so a node mask.
      return query.answer<cl_uint>(0);
  }
}

// The profile has the first device's address, and each later one is on the next bus.
Result<> answer_pci_address(const Device& device, const Query& query, size_t place_of_bus) {
  if (!device.properties().has(query.name)) return query.unknown();
  std::vector<cl_uint> address = device.properties().list<cl_uint>(query.name);
  address[place_of_bus] += device.index();
  return query.answer_list(address);
}

}  // namespace

Result<> get_device_ids(cl_platform_id handle, cl_device_type type, cl_uint capacity,
                        cl_device_id* devices, cl_uint* count) {
  const Platform& platform = TRY(lookup_platform(handle));
  REQUIRE(devices || count, CL_INVALID_VALUE, "devices and num_devices are both null");
  REQUIRE(!devices || capacity > 0, CL_INVALID_VALUE, "num_entries is 0, but devices is not null");
  auto found = platform.devices_of_type(type);
  // Many programs read the count without looking at the code.
  if (count && !found.ok() && found.failure().code == CL_DEVICE_NOT_FOUND) *count = 0;
  return give_items(handles_of(TRY(std::move(found))), capacity, devices, count);
}

Result<> get_device_info(Device& device, const Query& query) {
  switch (query.name) {
    case CL_DEVICE_PLATFORM:
      return query.answer<cl_platform_id>(handle_of(device.platform()));
    case CL_DEVICE_PARENT_DEVICE:
      return query.answer<cl_device_id>(handle_or_null(device.parent()));
    case CL_DEVICE_REFERENCE_COUNT:
      return query.answer<cl_uint>(device.references());
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return query.answer<cl_uint>(device.compute_units());
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
      return query.answer<cl_uint>(device.max_sub_devices());
    case CL_DEVICE_PARTITION_TYPE:
      return query.answer_list(device.parent() ? device.partition() : Device::Partition{0});
    case CL_DEVICE_UUID_KHR:
    case CL_DRIVER_UUID_KHR:
    case CL_DEVICE_LUID_VALID_KHR:
    case CL_DEVICE_LUID_KHR:
    case CL_DEVICE_NODE_MASK_KHR:
      return answer_identity(device, query);
    case CL_DEVICE_PCI_BUS_INFO_KHR:
      return answer_pci_address(device, query, 1);
    case CL_DEVICE_PCI_BUS_ID_NV:
      return answer_pci_address(device, query, 0);
    default:
      return device.properties().answer(query);
  }
}

Result<> retain_device(cl_device_id handle) { return retain<Device>(handle); }

Result<> release_device(cl_device_id handle) { return release<Device>(handle); }

Result<> get_host_timer(Device& device, cl_ulong* host_time) {
  const Properties& platform = device.platform().profile().platform;
  REQUIRE(platform.get<cl_ulong>(CL_PLATFORM_HOST_TIMER_RESOLUTION) != 0, CL_INVALID_OPERATION,
          "the platform has no host timer");
  REQUIRE(host_time, CL_INVALID_VALUE, "host_timestamp is null");
  *host_time = core::read_device_clock();
  return {};
}

Result<> get_device_and_host_timer(Device& device, cl_ulong* device_time, cl_ulong* host_time) {
  REQUIRE(device_time, CL_INVALID_VALUE, "device_timestamp is null");
  TRY(get_host_timer(device, host_time));
  *device_time = *host_time;
  return {};
}

}  // namespace gpumock::opencl
