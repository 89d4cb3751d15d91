#include "mock_cuda/driver/profile.hpp"

#include <algorithm>
#include <climits>
#include <span>

#include "core/config/setting.hpp"
#include "core/process/machine.hpp"
#include "core/support/text.hpp"
#include "mock_cuda/driver/profile_names.hpp"

namespace gpumock::cuda {
namespace {

int number_named(std::span<const NamedNumber> known, const char* what, const std::string& name,
                 const core::Setting& where) {
  const auto found = std::ranges::find(known, name, &NamedNumber::name);
  if (found != known.end()) return found->number;
  std::vector<std::string> names;
  for (const NamedNumber& named : known) names.emplace_back(named.name);
  where.refuse(core::unknown_name(what, name, names));
}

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
    const int which = number_named(named_limits, "limit", setting.key(), setting);
    if (!setting.is_string() || setting.as_string() != "unsupported") {
      limits[which] = setting.as_unsigned();
    }
  }
  return limits;
}

Profile read_profile(const core::Setting& section) {
  section.allow_only({"name", "devices", "driver_version", "newest_ptx", "last_attribute",
                      "total_memory", "context_memory", "greatest_stream_priority", "limits",
                      "attributes"});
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
  const core::Setting& priority = section.at("greatest_stream_priority");
  read.greatest_stream_priority = priority.as_int(INT_MIN);
  if (read.greatest_stream_priority > 0) priority.refuse(priority.key() + " must be 0 or less");
  read.limits = read_limits(section.at("limits"));
  const core::Setting& last = section.at("last_attribute");
  read.last_attribute = number_named(named_attributes, "attribute", last.as_string(), last);
  for (const core::Setting& setting : section.at("attributes").members()) {
    const int attribute = number_named(named_attributes, "attribute", setting.key(), setting);
    read.attributes[attribute] = setting.as_int(least_value_of(attribute));
  }
  return read;
}

}  // namespace

const Profile& profile() {
  static const Profile& chosen = *[] {
    const core::Options& options = core::fix_machine_shape();
    auto* read = new Profile(read_profile(options.profile->at("cuda")));
    if (options.devices != 0) read->devices = options.devices;
    return read;
  }();
  return chosen;
}

void check_profile(const core::Setting& section) { read_profile(section); }

}  // namespace gpumock::cuda
