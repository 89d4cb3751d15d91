#include "mock_hip/profile.hpp"

#include <climits>

#include "core/config/setting.hpp"
#include "core/process/api_profile.hpp"
#include "mock_hip/abi/declarations.hpp"

namespace gpumock::hip {
namespace {

#define PROPERTY(name, member) {#name, hipDeviceAttribute##name},
#define NEWER_PROPERTY PROPERTY
#define ATTRIBUTE(name) PROPERTY(name, none)
#define NEWER_ATTRIBUTE(name) {#name, v6::name},
constexpr std::pair<const char*, int> attribute_names[] = {
#include "mock_hip/device_attributes.def"
};
#undef PROPERTY
#undef NEWER_PROPERTY
#undef ATTRIBUTE
#undef NEWER_ATTRIBUTE

std::map<int, int> read_attributes(const core::Setting& given) {
  std::map<int, int> attributes;
  std::vector<std::string> names;
  for (const auto& [name, attribute] : attribute_names) {
    names.emplace_back(name);
    const bool is_divisor = attribute == hipDeviceAttributeWarpSize ||
                            attribute == hipDeviceAttributeMaxThreadsPerBlock ||
                            attribute == hipDeviceAttributeTexturePitchAlignment;
    const core::Setting* setting = given.find(name);
    attributes[attribute] = setting ? setting->as_int(is_divisor ? 1 : 0) : 0;
  }
  given.allow_only(names);
  return attributes;
}

Profile read_profile(const core::Setting& section) {
  section.allow_only({"name", "target", "devices", "total_memory", "simds_per_unit",
                      "vector_registers", "scalar_registers", "attributes"});
  const auto read_count = [&](const char* key, std::uint64_t most) {
    return static_cast<unsigned>(section.at(key).as_unsigned(1, most));
  };
  return {.name = section.at("name").as_string(),
          .target = section.at("target").as_string(),
          .devices = read_count("devices", core::max_devices),
          .total_memory = section.at("total_memory").as_unsigned(),
          .simds_per_unit = read_count("simds_per_unit", SHRT_MAX),
          .vector_registers = read_count("vector_registers", SHRT_MAX),
          .scalar_registers = read_count("scalar_registers", SHRT_MAX),
          .attributes = read_attributes(section.at("attributes"))};
}

}  // namespace

const Profile& profile() { return core::api_profile<read_profile>("hip"); }

void check_profile(const core::Setting& section) { read_profile(section); }

}  // namespace gpumock::hip
