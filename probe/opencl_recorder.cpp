// Asks each query of the fake's own tables, and leaves out what the fake could not live up to.
#include <algorithm>
#include <span>
#include <sstream>

#include "mock_opencl/image_format.hpp"
#include "mock_opencl/modelled_features.hpp"
#include "mock_opencl/property_tables.hpp"
#include "probe/answers.hpp"
#include "probe/opencl_queries.hpp"
#include "probe/section.hpp"

namespace gpumock::probe {
namespace {

using opencl::PropertyRow;
using opencl::PropertyType;
using Names = std::vector<std::string>;

struct VersionedName {
  std::string name;
  cl_version version = CL_MAKE_VERSION(1, 0, 0);
};
using VersionedNames = std::vector<VersionedName>;

// The queries whose bits read better by name, with how those names begin.
constexpr std::pair<cl_uint, std::string_view> flag_families[] = {
    {CL_DEVICE_TYPE, "CL_DEVICE_TYPE_"},
    {CL_DEVICE_HALF_FP_CONFIG, "CL_FP_"},
    {CL_DEVICE_SINGLE_FP_CONFIG, "CL_FP_"},
    {CL_DEVICE_DOUBLE_FP_CONFIG, "CL_FP_"},
    {CL_DEVICE_SVM_CAPABILITIES, "CL_DEVICE_SVM_"},
    {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, "CL_DEVICE_ATOMIC_"},
    {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, "CL_DEVICE_ATOMIC_"},
    {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, "CL_QUEUE_"},
    {CL_DEVICE_EXECUTION_CAPABILITIES, "CL_EXEC_"},
    {CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR, "CL_COMMAND_BUFFER_CAPABILITY_"}};

Json json_flags(std::uint64_t bits, std::string_view family) {
  std::vector<Json> items;
  for (const auto& [key, value] : opencl::named_constants) {
    if (!key.starts_with(family) || (bits & value) == 0) continue;
    items.emplace_back(key);
    bits &= ~value;
  }
  if (bits != 0) items.emplace_back(bits);
  return items;
}

Json json_versioned(const VersionedNames& items) {
  Names texts;
  for (const auto& [name, version] : items) {
    texts.push_back(version == CL_MAKE_VERSION(1, 0, 0)
                        ? name
                        : fmt::format("{}:{}.{}.{}", name, CL_VERSION_MAJOR(version),
                                      CL_VERSION_MINOR(version), CL_VERSION_PATCH(version)));
  }
  return texts;
}

Names words_of(const std::string& text) {
  std::istringstream input(text);
  Names words;
  for (std::string word; input >> word;) words.push_back(word);
  return words;
}

VersionedNames versioned_names_of(const ClSubject& subject, cl_uint query) {
  VersionedNames items;
  for (const cl_name_version& item : subject.list<cl_name_version>(query)) {
    items.push_back({{item.name, strnlen(item.name, sizeof item.name)}, item.version});
  }
  return items;
}

// Before OpenCL 3.0 a device names only the last of them.
VersionedNames language_versions_of(const ClSubject& device) {
  const std::string last = device.text(CL_DEVICE_OPENCL_C_VERSION);
  VersionedNames items;
  for (const cl_version version : {10U, 11U, 12U, 20U}) {
    if (last < fmt::format("OpenCL C {}.{}", version / 10, version % 10)) break;
    items.push_back({"OpenCL C", CL_MAKE_VERSION(version / 10, version % 10, 0)});
  }
  return items;
}

// One entry of the profile's "platforms".
class PlatformRecorder {
 public:
  explicit PlatformRecorder(const ClSubject& device)
      : platform_{device.loader, device.platform},
        device_(device),
        extensions_(extensions_of(device, CL_DEVICE_EXTENSIONS)) {}

  Json record(size_t device_count) {
    Json members{
        {"devices", device_count},
        {"resolves_unadvertised_functions", resolves_unadvertised()},
        {"platform",
         properties_of(platform_, opencl::platform_rows, opencl::derived_platform_rows)},
        {"device", properties_of(device_, opencl::device_rows, opencl::derived_device_rows)}};
    members["unanswered_queries"] = unanswered_;
    members["image_formats"] = image_formats();
    const std::string name = device_.text(CL_DEVICE_NAME);
    note_names(name + ": left out, as gpumock does not model them", left_out_);
    note_names(name + ": reduced to what gpumock models", reduced_);
    return members;
  }

 private:
  static void add_once(Names& names, std::string_view name) {
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
  }

  VersionedNames extensions_of(const ClSubject& subject, cl_uint query) {
    const VersionedNames versions =
        versioned_names_of(subject, subject.device ? CL_DEVICE_EXTENSIONS_WITH_VERSION
                                                   : CL_PLATFORM_EXTENSIONS_WITH_VERSION);
    VersionedNames kept;
    for (const std::string& name : words_of(subject.text(query))) {
      const auto found = std::ranges::find(versions, name, &VersionedName::name);
      const VersionedName item = found == versions.end() ? VersionedName{name} : *found;
      if (opencl::models_extension(item.name, item.version)) {
        kept.push_back(item);
      } else {
        add_once(left_out_, name);
      }
    }
    return kept;
  }

  bool has_extension(std::string_view name, cl_version since = 0) const {
    return std::ranges::any_of(extensions_, [&](const VersionedName& item) {
      return item.name == name && item.version >= since;
    });
  }

  bool resolves_unadvertised() const {
    constexpr std::pair<const char*, const char*> samples[] = {
        {"cl_intel_unified_shared_memory", "clHostMemAllocINTEL"},
        {"cl_khr_command_buffer", "clCreateCommandBufferKHR"},
        {"cl_khr_suggested_local_work_size", "clGetKernelSuggestedLocalWorkSizeKHR"}};
    const Names advertised = words_of(device_.text(CL_DEVICE_EXTENSIONS));
    const auto address_of = FUNCTION(*device_.loader, clGetExtensionFunctionAddressForPlatform);
    return std::ranges::any_of(samples, [&](const auto& sample) {
      return std::ranges::count(advertised, sample.first) == 0 &&
             address_of(device_.platform, sample.second);
    });
  }

  Json properties_of(const ClSubject& subject, std::span<const PropertyRow> rows,
                     std::span<const opencl::NamedConstant> derived) {
    Json members;
    for (const PropertyRow& row : rows) {
      if (!row.extension.empty() && !has_extension(row.extension, row.since)) continue;
      // It still gets a value, or it would inherit that of the default profile.
      if (!subject.bytes(row.name)) unanswered_.emplace_back(row.key);
      members[std::string(row.key)] = value_of(subject, row);
    }
    for (const auto& [key, query] : derived) {
      if (!subject.bytes(query)) unanswered_.emplace_back(key);
    }
    return members;
  }

  std::uint64_t modelled_part(const PropertyRow& row, std::uint64_t value) {
    const std::uint64_t kept = value & opencl::modelled_bits(row.name);
    if (kept != value) add_once(reduced_, row.key);
    return kept;
  }

  Json number_of(const PropertyRow& row, std::uint64_t value) {
    value = modelled_part(row, value);
    for (const auto& [query, family] : flag_families) {
      if (query == row.name) return json_flags(value, family);
    }
    // Kernels report it too, also where the device is too old to be asked.
    if (row.name == CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE && value == 0) return 1;
    return value;
  }

  std::string text_of(const ClSubject& subject, const PropertyRow& row) {
    std::string text = subject.text(row.name);
    if (row.name != CL_DEVICE_IL_VERSION) {
      return text.empty() || modelled_part(row, 1) != 0 ? text : "";
    }
    const Names languages = words_of(text);
    const auto is_spirv = [](const std::string& word) { return word.starts_with("SPIR-V_"); };
    if (std::ranges::all_of(languages, is_spirv)) return text;
    add_once(reduced_, row.key);
    text.clear();
    for (const std::string& word : languages) text += is_spirv(word) ? word + ' ' : "";
    return text;
  }

  VersionedNames names_of(const ClSubject& subject, const PropertyRow& row) {
    VersionedNames items = versioned_names_of(subject, row.name);
    if (items.empty()) {
      return row.name == CL_DEVICE_OPENCL_C_ALL_VERSIONS ? language_versions_of(subject) : items;
    }
    if (modelled_part(row, 1) == 0) return {};
    std::erase_if(items, [&](const VersionedName& item) {
      const bool is_modelled = row.name == CL_DEVICE_ILS_WITH_VERSION
                                   ? item.name == "SPIR-V"
                                   : opencl::models_feature(item.name);
      if (!is_modelled) add_once(left_out_, item.name);
      return !is_modelled;
    });
    return items;
  }

  Json partition_schemes(const PropertyRow& row) {
    Names kept;
    for (const auto scheme : device_.list<cl_device_partition_property>(row.name)) {
      const auto named = std::ranges::find_if(opencl::named_constants, [&](const auto& constant) {
        return constant.key.starts_with("CL_DEVICE_PARTITION_") &&
               constant.value == static_cast<std::uint64_t>(scheme);
      });
      if (named != std::end(opencl::named_constants)) {
        kept.emplace_back(named->key);
      } else if (scheme != 0) {
        add_once(reduced_, row.key);
      }
    }
    return kept;
  }

  Json value_of(const ClSubject& subject, const PropertyRow& row) {
    switch (row.type) {
      case PropertyType::uint32:
        return number_of(row, subject.number<cl_uint>(row.name));
      case PropertyType::uint64:
      case PropertyType::size:
        return number_of(row, subject.number<cl_ulong>(row.name));
      case PropertyType::boolean:
        return modelled_part(row, subject.number<cl_bool>(row.name)) != 0 ||
               is_implied_by_version(row);
      case PropertyType::text:
        return text_of(subject, row);
      case PropertyType::sizes:
        return subject.list<size_t>(row.name);
      case PropertyType::pci_address: {
        std::vector<cl_uint> parts = subject.list<cl_uint>(row.name);
        parts.resize(opencl::pci_address_parts);
        return parts;
      }
      case PropertyType::partition_schemes:
        return partition_schemes(row);
      case PropertyType::versioned_names:
        return json_versioned(names_of(subject, row));
      case PropertyType::extensions:
        break;
    }
    return json_versioned(extensions_of(subject, row.name));
  }

  // OpenCL 2 requires it, and so has no query for it.
  bool is_implied_by_version(const PropertyRow& row) const {
    return row.name == CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT &&
           device_.text(CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 2") &&
           !device_.bytes(row.name);
  }

  Names formats_of(cl_context context, cl_mem_flags flags, cl_mem_object_type type) {
    const auto ask = FUNCTION(*device_.loader, clGetSupportedImageFormats);
    cl_uint count = 0;
    if (ask(context, flags, type, 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<cl_image_format> formats(count);
    check("clGetSupportedImageFormats", ask(context, flags, type, count, formats.data(), nullptr));
    Names names;
    for (const cl_image_format& format : formats) {
      const auto& known = opencl::storable_formats();
      const auto found = std::ranges::find_if(
          known, [&](const auto& each) { return opencl::same_format(each.format, format); });
      if (found != known.end()) {
        names.push_back(found->key);
      } else {
        add_once(left_out_, fmt::format("image format {:#x}:{:#x}", format.image_channel_order,
                                        format.image_channel_data_type));
      }
    }
    return names;
  }

  struct FormatGroup {
    Names flags;
    Names types;
    Names formats;
  };

  std::vector<FormatGroup> format_groups(cl_context context, const opencl::NamedConstant& access) {
    std::vector<FormatGroup> groups;
    for (const auto& [key, type] : opencl::image_type_constants) {
      const Names formats = formats_of(context, access.value, type);
      if (formats.empty()) continue;
      auto same = std::ranges::find(groups, formats, &FormatGroup::formats);
      if (same == groups.end())
        same = groups.insert(same, {{std::string(access.key)}, {}, formats});
      same->types.emplace_back(key);
    }
    return groups;
  }

  // Most of the 24 lists are alike, and are written once.
  Json image_formats() {
    if (device_.number<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) == CL_FALSE) return Json::array();
    cl_context context = device_.create_context();
    std::vector<FormatGroup> groups;
    for (const opencl::NamedConstant& access : opencl::image_access_constants) {
      for (const FormatGroup& group : format_groups(context, access)) {
        const auto same = std::ranges::find_if(groups, [&](const FormatGroup& other) {
          return other.types == group.types && other.formats == group.formats;
        });
        if (same == groups.end()) {
          groups.push_back(group);
        } else {
          same->flags.emplace_back(access.key);
        }
      }
    }
    CALL(*device_.loader, clReleaseContext, context);
    Json items = Json::array();
    for (const auto& [flags, types, formats] : groups) {
      items.push_back({{"flags", flags}, {"types", types}, {"formats", formats}});
    }
    return items;
  }

  Names unanswered_;
  Names left_out_;
  Names reduced_;
  ClSubject platform_;
  ClSubject device_;
  VersionedNames extensions_;
};

}  // namespace

void record_opencl(const std::vector<ClSubject>& platforms) {
  std::vector<Json> entries;
  for (const ClSubject& platform : platforms) {
    std::vector<ClSubject> devices = platform.devices();
    while (!devices.empty()) {
      const ClSubject first = devices.front();
      const size_t count = std::erase_if(devices, [&](const ClSubject& device) {
        return device.text(CL_DEVICE_NAME) == first.text(CL_DEVICE_NAME);
      });
      entries.push_back(PlatformRecorder(first).record(count));
      if (devices.empty()) break;
      say("note", devices.front().text(CL_DEVICE_NAME) +
                      ": has a platform of its own, as a fake platform's devices are all alike");
    }
  }
  say_section({{"platforms", entries}});
}

}  // namespace gpumock::probe
