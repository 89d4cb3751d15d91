#include <algorithm>

#include "access.hpp"

namespace gpumock::rt {
namespace {

bool lists_extension(const std::vector<std::string>& extensions, std::string_view wanted) {
  return std::find(extensions.begin(), extensions.end(), wanted) != extensions.end();
}

}  // namespace

std::vector<platform> platform::get_platforms() {
  std::vector<platform> all;
  for (const backend which : detail::all_backends()) {
    for (platform& found : get_platforms(which)) all.push_back(std::move(found));
  }
  return all;
}

std::vector<platform> platform::get_platforms(backend which) {
  try {
    return detail::driver_for(which).platforms();
  } catch (const exception& failure) {
    if (failure.code() != errc::platform) throw;
    return {};
  }
}

std::vector<device> platform::get_devices() const { return driver_of(*this).devices(*this); }
std::string platform::name() const { return detail::info(*this).name; }
std::string platform::vendor() const { return detail::info(*this).vendor; }
std::string platform::version() const { return detail::info(*this).version; }

bool platform::has_extension(std::string_view extension) const {
  return lists_extension(detail::info(*this).extensions, extension);
}

device device::first(backend which) {
  const std::string none = "no " + std::string(to_string(which)) + " device: ";
  std::vector<platform> platforms;
  try {
    platforms = detail::driver_for(which).platforms();
  } catch (const exception& failure) {
    if (failure.code() != errc::platform) throw;
    throw exception(errc::platform, none + failure.what(), failure.native_call().data(),
                    failure.native_code());
  }
  for (const platform& candidate : platforms) {
    const std::vector<device> devices = candidate.get_devices();
    if (!devices.empty()) return devices.front();
  }
  throw exception(errc::platform, none + (platforms.empty() ? "no usable platform is installed"
                                                            : "no platform has one"));
}

platform device::get_platform() const { return detail::info(*this).owner; }
std::string device::name() const { return detail::info(*this).name; }
device_type device::type() const { return detail::info(*this).type; }
std::uint32_t device::compute_units() const { return detail::info(*this).compute_units; }
std::uint64_t device::memory_size() const { return detail::info(*this).memory_size; }
std::size_t device::max_work_group_size() const { return detail::info(*this).max_work_group_size; }
bool device::is_sub_device() const { return detail::info(*this).is_sub_device; }
bool device::can_partition() const { return detail::info(*this).can_partition; }

bool device::has_extension(std::string_view extension) const {
  const detail::device_info& facts = detail::info(*this);
  return lists_extension(facts.extensions, extension) || facts.owner.has_extension(extension);
}

bool device::supports_graphs() const { return driver_of(*this).graph_obstacle(*this, {}).empty(); }

bool device::supports_native_recording() const {
  return driver_of(*this).graph_obstacle(*this, {.native_recording = true}).empty();
}

std::vector<device> device::create_sub_devices(std::uint32_t compute_units_each) const {
  if (!can_partition()) {
    throw exception(errc::feature_not_supported, '"' + name() + "\" cannot be partitioned");
  }
  if (compute_units_each == 0 || compute_units_each > compute_units()) {
    throw exception(errc::invalid, "a sub-device of \"" + name() + "\" has 1 to " +
                                       std::to_string(compute_units()) + " compute units, not " +
                                       std::to_string(compute_units_each));
  }
  return driver_of(*this).partition(*this, compute_units_each);
}

}  // namespace gpumock::rt
