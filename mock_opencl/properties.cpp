#include "mock_opencl/properties.hpp"

#include "core/config/named_rows.hpp"
#include "core/config/setting.hpp"
#include "core/support/text.hpp"
#include "mock_opencl/property_tables.hpp"

namespace gpumock::opencl {
namespace {

using core::Setting;

std::uint64_t read_number(const Setting& setting, std::uint64_t most = UINT64_MAX) {
  if (setting.is_string()) {
    return row_named(named_constants, setting.as_string(), setting, "constant").value;
  }
  if (!setting.is_array()) return setting.as_unsigned(0, most);
  std::uint64_t bits = 0;
  for (const Setting& item : setting.items()) bits |= read_number(item, most);
  return bits;
}

template <typename T>
std::vector<T> read_numbers(const Setting& setting) {
  std::vector<T> numbers;
  for (const Setting& item : setting.items()) numbers.push_back(static_cast<T>(read_number(item)));
  return numbers;
}

cl_name_version read_versioned_name(const Setting& setting) {
  const std::string_view text = setting.as_string();
  const size_t colon = text.find(':');
  const auto parts =
      core::split(colon == std::string::npos ? "1.0.0" : text.substr(colon + 1), '.');
  cl_name_version item{};
  const auto part = [&](size_t index) {
    const auto number = parts.size() == 3 ? core::parse_unsigned(parts[index]) : std::nullopt;
    if (!number) setting.refuse(fmt::format("\"{}\" is not \"name\" or \"name:1.2.3\"", text));
    return static_cast<cl_version>(*number);
  };
  item.version = CL_MAKE_VERSION(part(0), part(1), part(2));
  const std::string_view name = core::trim(text.substr(0, colon));
  if (name.size() >= sizeof item.name) setting.refuse(fmt::format("\"{}\" is too long", name));
  name.copy(item.name, name.size());
  return item;
}

std::vector<cl_name_version> read_versioned_names(const Setting& setting) {
  std::vector<cl_name_version> items;
  for (const Setting& item : setting.items()) items.push_back(read_versioned_name(item));
  return items;
}

void read_property(Properties& properties, const PropertyRow& row, const Setting& setting) {
  switch (row.type) {
    case PropertyType::uint32:
      return properties.set<cl_uint>(row.name, read_number(setting, UINT32_MAX));
    case PropertyType::uint64:
      return properties.set<cl_ulong>(row.name, read_number(setting));
    case PropertyType::size:
      return properties.set<size_t>(row.name, read_number(setting, SIZE_MAX));
    case PropertyType::boolean:
      return properties.set<cl_bool>(row.name, setting.as_bool() ? CL_TRUE : CL_FALSE);
    case PropertyType::text:
      return properties.set_text(row.name, setting.as_string());
    case PropertyType::sizes:
      return properties.set_list(row.name, read_numbers<size_t>(setting));
    case PropertyType::pci_address:
      if (setting.items().size() != pci_address_parts) {
        setting.refuse(setting.key() + " must have a domain, a bus, a device and a function");
      }
      return properties.set_list(row.name, read_numbers<cl_uint>(setting));
    case PropertyType::partition_schemes: {
      auto schemes = read_numbers<cl_device_partition_property>(setting);
      // A device that cannot be partitioned answers with one 0.
      if (schemes.empty()) schemes.push_back(0);
      return properties.set_list(row.name, schemes);
    }
    case PropertyType::versioned_names:
      return properties.set_list(row.name, read_versioned_names(setting));
    case PropertyType::extensions:
      return properties.set_extensions(row.name,
                                       row.name == CL_DEVICE_EXTENSIONS
                                           ? CL_DEVICE_EXTENSIONS_WITH_VERSION
                                           : CL_PLATFORM_EXTENSIONS_WITH_VERSION,
                                       read_versioned_names(setting));
  }
}

Properties read_properties(std::span<const PropertyRow> rows, const Setting& settings) {
  Properties properties;
  for (const Setting& setting : settings.members()) {
    read_property(properties, row_named(rows, setting.key(), setting, "key"), setting);
  }
  return properties;
}

// A profile inherits these, but a real device answers them only if it has their extension.
void remove_queries_of_absent_extensions(Properties& device) {
  const auto extensions = device.list<cl_name_version>(CL_DEVICE_EXTENSIONS_WITH_VERSION);
  for (const PropertyRow& row : device_rows) {
    const auto provides_it = [&](const cl_name_version& item) {
      return item.name == row.extension && item.version >= row.since;
    };
    if (!row.extension.empty() && std::ranges::none_of(extensions, provides_it)) {
      device.remove(row.name);
    }
  }
}

std::vector<NamedConstant> queries_of(std::span<const PropertyRow> rows,
                                      std::span<const NamedConstant> derived) {
  std::vector<NamedConstant> queries(derived.begin(), derived.end());
  for (const PropertyRow& row : rows) queries.push_back({row.key, row.name});
  return queries;
}

}  // namespace

Result<> Properties::answer(const Query& query) const {
  if (!has(query.name)) return query.unknown();
  return query.answer_list(values_.at(query.name));
}

std::string Properties::text(cl_uint name) const {
  const std::string& terminated = values_.at(name);
  return terminated.substr(0, terminated.size() - 1);
}

std::vector<std::string> Properties::names(cl_uint name) const {
  std::vector<std::string> all;
  for (const cl_name_version& item : list<cl_name_version>(name)) all.emplace_back(item.name);
  return all;
}

bool Properties::lists(cl_uint name, std::string_view item) const {
  return std::ranges::any_of(list<cl_name_version>(name),
                             [&](const cl_name_version& listed) { return listed.name == item; });
}

void Properties::set_extensions(cl_uint as_text, cl_uint as_list,
                                const std::vector<cl_name_version>& items) {
  set_list(as_list, items);
  set_text(as_text, core::join(names(as_list), " "));
}

Properties read_platform_properties(const Setting& platform) {
  return read_properties(platform_rows, platform);
}

Properties read_device_properties(const Setting& device) {
  Properties properties = read_properties(device_rows, device);
  remove_queries_of_absent_extensions(properties);
  return properties;
}

void withhold_queries(const Setting& names, Properties& platform, Properties& device) {
  for (const Setting& name : names.items()) {
    const bool is_platforms = name.as_string().starts_with("CL_PLATFORM");
    const auto queries = is_platforms ? queries_of(platform_rows, derived_platform_rows)
                                      : queries_of(device_rows, derived_device_rows);
    const auto query = row_named(queries, name.as_string(), name, "query").value;
    (is_platforms ? platform : device).withhold(static_cast<cl_uint>(query));
  }
}

}  // namespace gpumock::opencl
