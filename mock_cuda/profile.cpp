#include "mock_cuda/profile.hpp"

#include <cuda.h>

#include <algorithm>
#include <climits>

#include "core/config/setting.hpp"
#include "core/process/machine.hpp"
#include "core/support/text.hpp"

namespace gpumock::cuda {
namespace {

struct NamedAttribute {
  std::string_view name;
  int attribute;
};

#define ATTRIBUTE(name) {#name, name},
constexpr NamedAttribute named_attributes[] = {
#include "mock_cuda/device_attributes.def"
};
#undef ATTRIBUTE

int attribute_named(const std::string& name, const core::Setting& where) {
  const auto* found = std::ranges::find(named_attributes, name, &NamedAttribute::name);
  if (found != std::end(named_attributes)) return found->attribute;
  std::vector<std::string> names;
  for (const NamedAttribute& named : named_attributes) names.emplace_back(named.name);
  where.refuse(core::unknown_name("attribute", name, names));
}

Profile read_profile(const core::Setting& section) {
  section.allow_only({"name", "devices", "driver_version", "newest_ptx", "last_attribute",
                      "total_memory", "context_memory", "attributes"});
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
  const core::Setting& last = section.at("last_attribute");
  read.last_attribute = attribute_named(last.as_string(), last);
  for (const core::Setting& setting : section.at("attributes").members()) {
    const int attribute = attribute_named(setting.key(), setting);
    const bool is_divisor = attribute == CU_DEVICE_ATTRIBUTE_WARP_SIZE ||
                            attribute == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT;
    const bool is_numa_id =
        attribute == CU_DEVICE_ATTRIBUTE_NUMA_ID || attribute == CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID;
    read.attributes[attribute] = setting.as_int(is_divisor ? 1 : is_numa_id ? -1 : 0);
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
