#include "mock_opencl/profile.hpp"

#include <bit>

#include "core/config/named_rows.hpp"
#include "core/config/setting.hpp"
#include "mock_opencl/image_format.hpp"
#include "mock_opencl/property_tables.hpp"

namespace gpumock::opencl {
namespace {

using core::Setting;

cl_version numeric_version_of(const Setting& version, std::string_view prefix = "OpenCL ") {
  const std::string& text = version.as_string();
  const std::string number = text.starts_with(prefix) ? text.substr(prefix.size(), 3) : "";
  if (number.size() != 3 || !std::isdigit(number[0]) || number[1] != '.' ||
      !std::isdigit(number[2])) {
    version.refuse(fmt::format("{} must begin like \"{}3.0\"", version.key(), prefix));
  }
  return CL_MAKE_VERSION(number[0] - '0', number[2] - '0', 0);
}

// The fake divides by these, or indexes with them.
void check_device_limits(const Setting& device) {
  const Setting& alignment = device.at("CL_DEVICE_MEM_BASE_ADDR_ALIGN");
  if (!std::has_single_bit(alignment.as_unsigned(8, 1 << 20))) {
    alignment.refuse(alignment.key() + " must be a power of two, in bits");
  }
  device.at("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS").as_unsigned(3, 3);
  device.at("CL_DEVICE_MAX_WORK_GROUP_SIZE").as_unsigned(1, 1 << 20);
  device.at("CL_DEVICE_MAX_COMPUTE_UNITS").as_unsigned(1, 1 << 16);
  const Setting& sizes = device.at("CL_DEVICE_MAX_WORK_ITEM_SIZES");
  if (sizes.items().size() != 3) sizes.refuse(sizes.key() + " must have three sizes");
  for (const Setting& size : sizes.items()) size.as_unsigned(1);
}

std::vector<std::uint64_t> read_constants(const Setting& names,
                                          std::span<const NamedConstant> known) {
  std::vector<std::uint64_t> values;
  for (const Setting& name : names.items()) {
    values.push_back(row_named(known, name.as_string(), name, "constant").value);
  }
  return values;
}

std::vector<ImageFormatList> read_image_format_lists(const Setting& settings) {
  std::vector<ImageFormatList> lists;
  for (const Setting& setting : settings.items()) {
    setting.allow_only({"flags", "types", "formats"});
    ImageFormatList& list = lists.emplace_back();
    list.flags = read_constants(setting.at("flags"), image_access_constants);
    list.types = read_constants(setting.at("types"), image_type_constants);
    for (const Setting& name : setting.at("formats").items()) {
      list.formats.push_back(
          row_named(storable_formats(), name.as_string(), name, "image format").format);
    }
  }
  return lists;
}

PlatformProfile read_platform(const Setting& settings) {
  const Setting& platform = settings.at("platform");
  const Setting& device = settings.at("device");
  PlatformProfile profile{
      read_platform_properties(platform), read_device_properties(device),
      static_cast<unsigned>(settings.at("devices").as_unsigned(1, core::max_devices)),
      settings.at("resolves_unadvertised_functions").as_bool()};
  check_device_limits(device);
  if (const Setting* lists = settings.find("image_formats")) {
    profile.image_format_lists = read_image_format_lists(*lists);
  }

  profile.platform.set<cl_version>(CL_PLATFORM_NUMERIC_VERSION,
                                   numeric_version_of(platform.at("CL_PLATFORM_VERSION")));
  profile.device.set<cl_version>(CL_DEVICE_NUMERIC_VERSION,
                                 numeric_version_of(device.at("CL_DEVICE_VERSION")));
  if (profile.device.lists(CL_DEVICE_EXTENSIONS_WITH_VERSION, "cl_khr_extended_versioning")) {
    profile.device.set<cl_version>(
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR,
        numeric_version_of(device.at("CL_DEVICE_OPENCL_C_VERSION"), "OpenCL C "));
  }
  auto extensions =
      platform.find("CL_PLATFORM_EXTENSIONS")
          ? profile.platform.list<cl_name_version>(CL_PLATFORM_EXTENSIONS_WITH_VERSION)
          : profile.device.list<cl_name_version>(CL_DEVICE_EXTENSIONS_WITH_VERSION);
  // Loaders pass over a platform without it.
  const auto is_icd = [](const cl_name_version& item) {
    return item.name == std::string_view("cl_khr_icd");
  };
  if (std::ranges::none_of(extensions, is_icd)) {
    extensions.insert(extensions.begin(), {CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"});
  }
  profile.platform.set_extensions(CL_PLATFORM_EXTENSIONS, CL_PLATFORM_EXTENSIONS_WITH_VERSION,
                                  extensions);
  if (const Setting* names = settings.find("unanswered_queries")) {
    withhold_queries(*names, profile.platform, profile.device);
  }
  return profile;
}

std::vector<PlatformProfile> read_platforms(const Setting& section, size_t wanted) {
  const std::vector<std::string> platform_keys{
      "platform",           "device",       "devices", "resolves_unadvertised_functions",
      "unanswered_queries", "image_formats"};
  std::vector<std::string> section_keys = platform_keys;
  section_keys.emplace_back("platforms");
  section.allow_only(section_keys);
  const Setting& list = section.at("platforms");
  if (list.items().empty() || list.items().size() > core::max_platforms) {
    list.refuse(fmt::format("platforms must have 1 to {} entries", core::max_platforms));
  }

  std::vector<PlatformProfile> profiles;
  for (size_t index = 0; index < (wanted != 0 ? wanted : list.items().size()); ++index) {
    const Setting* own = index < list.items().size() ? &list.items()[index] : nullptr;
    if (own) own->allow_only(platform_keys);
    Properties& platform =
        profiles.emplace_back(read_platform(own ? section.overridden_by(*own) : section)).platform;
    const std::string name = platform.text(CL_PLATFORM_NAME);
    if (index > 0 && name == profiles[0].platform.text(CL_PLATFORM_NAME)) {
      platform.set_text(CL_PLATFORM_NAME, fmt::format("{} {}", name, index + 1));
    }
  }
  return profiles;
}

}  // namespace

std::vector<cl_image_format> PlatformProfile::image_formats(cl_mem_flags flags,
                                                            cl_mem_object_type type) const {
  if (!image_format_lists) return usual_formats(flags);
  cl_mem_flags access = CL_MEM_READ_WRITE;
  for (const NamedConstant& named : image_access_constants) {
    if (has_any(flags, named.value)) access = named.value;
  }
  for (const ImageFormatList& list : *image_format_lists) {
    if (std::ranges::count(list.flags, access) != 0 && std::ranges::count(list.types, type) != 0) {
      return list.formats;
    }
  }
  return {};
}

std::vector<PlatformProfile> read_platform_profiles(const core::Options& options) {
  auto profiles = read_platforms(options.profile->at("opencl"), options.platforms);
  if (options.devices != 0) {
    for (PlatformProfile& profile : profiles) profile.devices = options.devices;
  }
  return profiles;
}

// With every platform that an option could ask for, so that none can fail later.
void check_profile(const Setting& section) { read_platforms(section, core::max_platforms); }

}  // namespace gpumock::opencl
