// Drivers, which are the platforms, and their devices.
#include <algorithm>
#include <bit>
#include <cstdio>

#include "level_zero/objects.hpp"

namespace gpumock::rt::detail {
namespace zero {
namespace {

struct zero_platform final : platform_impl {
  zero_platform(ze_driver_handle_t handle, platform_info facts, driver_version reported)
      : platform_impl(identity_of(handle), std::move(facts)), version(reported) {}

  const driver_version version;
};

void* fetch_from(ze_driver_handle_t driver, const char* name) {
  void* address = nullptr;
  api().zeDriverGetExtensionFunctionAddress(driver, name, &address);
  if (address) return address;
  throw exception(errc::feature_not_supported, std::string("the driver has no ") + name);
}

// Intel's drivers that have this text keep an older major and minor number in their properties.
std::optional<driver_version> read_version_text(ze_driver_handle_t driver) {
  using function = ze_result_t(ze_driver_handle_t, char*, std::size_t*);
  constexpr const char* name = "zeIntelGetDriverVersionString";
  const entry_point<function> get{name, reinterpret_cast<function*>(fetch_from(driver, name))};
  std::size_t size = 0;
  get(unwrapped(ZEL_HANDLE_DRIVER, driver), nullptr, &size);
  std::vector<char> text(size + 1);
  get(unwrapped(ZEL_HANDLE_DRIVER, driver), text.data(), &size);
  driver_version read;
  const int fields = std::sscanf(text.data(), "%u.%u.%u", &read.major, &read.minor, &read.build);
  return fields == 3 ? std::optional(read) : std::nullopt;
}

platform describe_driver(ze_driver_handle_t handle) {
  platform_info facts{.name = "Level Zero"};
  for (const auto& extension :
       api().zeDriverGetExtensionProperties.list(ze_driver_extension_properties_t{}, handle)) {
    facts.extensions.emplace_back(extension.name);
  }
  ze_driver_properties_t properties{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  api().zeDriverGetProperties(handle, &properties);
  const std::uint32_t packed = properties.driverVersion;
  driver_version version{packed >> 24, packed >> 16 & 0xff, packed & 0xffff};
  if (std::ranges::count(facts.extensions, "ZE_intel_get_driver_version_string") != 0) {
    version = read_version_text(handle).value_or(version);
  }
  facts.version = "Level Zero driver " + version.text();
  return access::wrap<platform>(std::make_shared<zero_platform>(handle, std::move(facts), version));
}

device_type to_device_type(ze_device_type_t type) {
  if (type == ZE_DEVICE_TYPE_GPU) return device_type::gpu;
  return type == ZE_DEVICE_TYPE_CPU ? device_type::cpu : device_type::accelerator;
}

device describe_device(const platform& owner, ze_device_handle_t handle) {
  ze_device_properties_t general{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  api().zeDeviceGetProperties(handle, &general);
  ze_device_compute_properties_t compute{ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  api().zeDeviceGetComputeProperties(handle, &compute);
  device_info facts{
      .owner = owner,
      .name = general.name,
      .type = to_device_type(general.type),
      .compute_units = general.numSlices * general.numSubslicesPerSlice * general.numEUsPerSubslice,
      .max_work_group_size = compute.maxTotalGroupSize,
      .is_sub_device = (general.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE) != 0,
  };
  const ze_device_memory_properties_t blank{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
  for (const auto& memory : api().zeDeviceGetMemoryProperties.list(blank, handle)) {
    facts.memory_size += memory.totalSize;
  }
  return access::wrap<device>(std::make_shared<device_impl>(identity_of(handle), std::move(facts)));
}

std::vector<ze_device_handle_t> root_devices(const platform& owner) {
  return api().zeDeviceGet.list(ze_device_handle_t{}, handle_of(owner));
}

bool is_among(const std::vector<ze_device_handle_t>& roots, ze_device_handle_t wanted) {
  return std::ranges::any_of(roots, [&](ze_device_handle_t root) {
    return root == wanted ||
           is_among(api().zeDeviceGetSubDevices.list(ze_device_handle_t{}, root), wanted);
  });
}

}  // namespace

std::string driver_version::text() const {
  return std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(build);
}

bool has_wrapped_handles(const platform& owner) {
  return unwrapped(ZEL_HANDLE_DRIVER, handle_of(owner)) != handle_of(owner);
}

driver_version version_of(const platform& owner) { return impl_as<zero_platform>(owner).version; }

void* fetch_by_name(const platform& owner, const char* name) {
  return fetch_from(handle_of(owner), name);
}

std::vector<platform> find_platforms() {
  // Whatever the reason, the other back ends must stay usable.
  if (const ze_result_t code = api().zeInit.unchecked(0); code != ZE_RESULT_SUCCESS) {
    throw exception(errc::platform, call_failure("zeInit", code).what(), "zeInit", code);
  }
  std::vector<platform> found;
  for (ze_driver_handle_t handle : api().zeDriverGet.list(ze_driver_handle_t{})) {
    found.push_back(describe_driver(handle));
  }
  return found;
}

std::vector<device> find_devices(const platform& owner) {
  std::vector<device> found;
  for (ze_device_handle_t handle : root_devices(owner)) {
    found.push_back(describe_device(owner, handle));
  }
  return found;
}

queue_group find_queue_group(const device& target, std::optional<std::uint32_t> ordinal) {
  const auto groups = api().zeDeviceGetCommandQueueGroupProperties.list(
      ze_command_queue_group_properties_t{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
      handle_of(target));
  for (std::uint32_t index = 0; index < groups.size(); ++index) {
    const bool computes = (groups[index].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0;
    if (ordinal ? index != *ordinal : !computes) continue;
    return {index,
            std::bit_floor(std::max<std::size_t>(groups[index].maxMemoryFillPatternSize, 1))};
  }
  throw exception(ordinal ? errc::invalid : errc::feature_not_supported,
                  '"' + target.name() + "\" has no queue group " +
                      (ordinal ? std::to_string(*ordinal) : "that runs kernels"));
}

}  // namespace zero

platform interop<backend::level_zero>::make_platform(ze_driver_handle_t native) {
  require_handle(erase_type(native));
  return zero::describe_driver(native);
}

// A device does not know its driver.
device interop<backend::level_zero>::make_device(ze_device_handle_t native) {
  require_handle(erase_type(native));
  for (const platform& owner : zero::find_platforms()) {
    if (zero::is_among(zero::root_devices(owner), native)) {
      return zero::describe_device(owner, native);
    }
  }
  throw exception(errc::invalid, "no Level Zero driver has this device");
}

}  // namespace gpumock::rt::detail
