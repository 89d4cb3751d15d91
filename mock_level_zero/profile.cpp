#include "mock_level_zero/profile.hpp"

#include <fmt/core.h>
#include <level_zero/ze_api.h>

#include <algorithm>

#include "core/config/setting.hpp"
#include "core/process/api_profile.hpp"
#include "core/support/text.hpp"

namespace gpumock::level_zero {
namespace {

constexpr unsigned max_sub_devices = 8;

// Packs "1.15.38921" into fields of these widths, the first one highest.
std::uint32_t read_version(const core::Setting& setting, std::initializer_list<unsigned> widths,
                           const char* example) {
  const std::vector<std::string> parts = core::split(setting.as_string(), '.');
  bool fits = parts.size() == widths.size();
  std::uint32_t packed = 0;
  for (size_t i = 0; fits && i < parts.size(); ++i) {
    const unsigned width = widths.begin()[i];
    const std::uint64_t number = core::parse_unsigned(parts[i]).value_or(UINT64_MAX);
    fits = number >> width == 0;
    packed = packed << width | static_cast<std::uint32_t>(number);
  }
  if (!fits) setting.refuse(std::string("expected a version such as ") + example);
  return packed;
}

std::uint32_t read_count(const core::Setting& setting, std::uint32_t most = UINT32_MAX) {
  return static_cast<std::uint32_t>(setting.as_unsigned(1, most));
}

std::vector<std::uint32_t> read_sub_group_sizes(const core::Setting& list) {
  if (list.items().empty() || list.items().size() > ZE_SUBGROUPSIZE_COUNT) {
    list.refuse("expected from 1 to 8 sizes");
  }
  std::vector<std::uint32_t> sizes;
  for (const core::Setting& size : list.items()) sizes.push_back(read_count(size));
  std::ranges::sort(sizes);
  return sizes;
}

std::vector<QueueGroup> read_queue_groups(const core::Setting& list) {
  if (list.items().empty()) list.refuse("a device needs a queue group");
  std::vector<QueueGroup> groups;
  for (const core::Setting& group : list.items()) {
    group.allow_only({"compute", "queues", "max_fill_pattern"});
    groups.push_back({group.at("compute").as_bool(), read_count(group.at("queues")),
                      group.at("max_fill_pattern").as_unsigned(1)});
  }
  return groups;
}

Hierarchy read_hierarchy(const core::Setting& setting) {
  const auto hierarchy = hierarchy_named(setting.as_string());
  if (!hierarchy) setting.refuse("expected COMPOSITE, FLAT or COMBINED");
  return *hierarchy;
}

Profile read_profile(const core::Setting& section) {
  section.allow_only({"driver_version",
                      "api_version",
                      "extensions",
                      "devices",
                      "sub_devices",
                      "hierarchy",
                      "images",
                      "graphs",
                      "name",
                      "vendor_id",
                      "device_id",
                      "ip_version",
                      "clock_mhz",
                      "slices",
                      "sub_slices_per_slice",
                      "units_per_sub_slice",
                      "threads_per_unit",
                      "total_memory",
                      "max_allocation",
                      "cache_size",
                      "local_memory",
                      "max_group_size",
                      "sub_group_sizes",
                      "queue_groups"});
  const auto number = [&](const char* key, std::uint32_t most = UINT32_MAX) {
    return static_cast<std::uint32_t>(section.at(key).as_unsigned(0, most));
  };
  Profile read{
      .driver_version = read_version(section.at("driver_version"), {8, 8, 16}, "1.15.38921"),
      .api_version = read_version(section.at("api_version"), {16, 16}, "1.17"),
      .devices = read_count(section.at("devices"), core::max_devices),
      .sub_devices = number("sub_devices", max_sub_devices),
      .hierarchy = read_hierarchy(section.at("hierarchy")),
      .has_images = section.at("images").as_bool(),
      .has_graphs = section.at("graphs").as_bool(),
      .name = section.at("name").as_string(),
      .vendor_id = number("vendor_id"),
      .device_id = number("device_id"),
      .ip_version = number("ip_version"),
      .clock_mhz = number("clock_mhz"),
      .slices = read_count(section.at("slices")),
      .sub_slices_per_slice = read_count(section.at("sub_slices_per_slice")),
      .units_per_sub_slice = read_count(section.at("units_per_sub_slice")),
      .threads_per_unit = read_count(section.at("threads_per_unit")),
      .total_memory = section.at("total_memory").as_unsigned(),
      .max_allocation = section.at("max_allocation").as_unsigned(),
      .cache_size = section.at("cache_size").as_unsigned(),
      .local_memory = number("local_memory"),
      .max_group_size = read_count(section.at("max_group_size")),
      .sub_group_sizes = read_sub_group_sizes(section.at("sub_group_sizes")),
      .queue_groups = read_queue_groups(section.at("queue_groups"))};
  if (ZE_MAJOR_VERSION(read.api_version) != 1) {
    section.at("api_version").refuse("the major version must be 1");
  }
  for (const core::Setting& name : section.at("extensions").items()) {
    read.extensions.push_back(name.as_string());
  }
  return read;
}

}  // namespace

std::optional<Hierarchy> hierarchy_named(std::string_view name) {
  if (name == "COMPOSITE") return Hierarchy::composite;
  if (name == "FLAT") return Hierarchy::flat;
  return name == "COMBINED" ? std::optional(Hierarchy::combined) : std::nullopt;
}

std::string Profile::driver_version_text() const {
  return fmt::format("{}.{}.{}", driver_version >> 24, driver_version >> 16 & 0xff,
                     driver_version & 0xffff);
}

bool Profile::advertises(std::string_view extension) const {
  return std::ranges::count(extensions, extension) != 0;
}

const Profile& profile() { return core::api_profile<read_profile>("level_zero"); }

void check_profile(const core::Setting& section) { read_profile(section); }

}  // namespace gpumock::level_zero
