#include "mock_cuda/driver/profile.hpp"

#include <algorithm>
#include <climits>
#include <span>

#include "core/config/named_rows.hpp"
#include "core/config/setting.hpp"
#include "core/process/api_profile.hpp"
#include "core/support/text.hpp"
#include "mock_cuda/driver/profile_names.hpp"

namespace gpumock::cuda {
namespace {

int least_value_of(int attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:
      return 1;  // the fake divides by them
    case CU_DEVICE_ATTRIBUTE_NUMA_ID:
    case CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID:
      return -1;
    case CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID:
    case CU_DEVICE_ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID:
      return INT_MIN;  // each packs two 16-bit ids
    default:
      return 0;
  }
}

std::map<int, std::size_t> read_limits(const core::Setting& settings) {
  std::map<int, std::size_t> limits;
  for (const core::Setting& setting : settings.members()) {
    const int which = row_named(named_limits, setting.key(), setting, "limit").number;
    if (!setting.is_string() || setting.as_string() != "unsupported") {
      limits[which] = setting.as_unsigned();
    }
  }
  return limits;
}

Profile read_profile(const core::Setting& section) {
  section.allow_only({"name", "devices", "driver_version", "newest_ptx", "last_attribute",
                      "total_memory", "context_memory", "reserved_memory", "driver_release",
                      "greatest_stream_priority", "limits", "attributes"});
  const auto read_int = [&](const char* key, std::uint64_t least, std::uint64_t most) {
    return static_cast<int>(section.at(key).as_unsigned(least, most));
  };
  Profile read;
  read.name = section.at("name").as_string();
  read.devices = read_int("devices", 1, core::max_devices);
  read.driver_version = read_int("driver_version", 1000, INT_MAX);
  read.newest_ptx = read_int("newest_ptx", 10, 999);
  read.total_memory = section.at("total_memory").as_unsigned();
  read.context_memory = section.at("context_memory").as_unsigned();
  read.reserved_memory = section.at("reserved_memory").as_unsigned();
  read.driver_release = section.at("driver_release").as_string();
  const core::Setting& priority = section.at("greatest_stream_priority");
  read.greatest_stream_priority = priority.as_int(INT_MIN);
  if (read.greatest_stream_priority > 0) priority.refuse(priority.key() + " must be 0 or less");
  read.limits = read_limits(section.at("limits"));
  const core::Setting& last = section.at("last_attribute");
  read.last_attribute = row_named(named_attributes, last.as_string(), last, "attribute").number;
  for (const core::Setting& setting : section.at("attributes").members()) {
    const int attribute = row_named(named_attributes, setting.key(), setting, "attribute").number;
    read.attributes[attribute] = setting.as_int(least_value_of(attribute));
  }
  return read;
}

}  // namespace

const Profile& profile() { return core::api_profile<read_profile>("cuda"); }

void check_profile(const core::Setting& section) { read_profile(section); }

}  // namespace gpumock::cuda
