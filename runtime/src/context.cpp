#include <algorithm>
#include <mutex>

#include "access.hpp"

namespace gpumock::rt {
namespace {

context create_checked_context(list_view<device> devices) {
  if (devices.empty()) throw exception(errc::invalid, "a context needs at least one device");
  const device& leader = devices.front();
  for (const device& member : devices) {
    require_backend(member, leader.get_backend());
    if (member.get_platform() != leader.get_platform()) {
      throw exception(errc::invalid, "a context cannot span the platforms \"" +
                                         leader.get_platform().name() + "\" and \"" +
                                         member.get_platform().name() + '"');
    }
    if (std::count(devices.begin(), devices.end(), member) > 1) {
      throw exception(errc::invalid, "the device \"" + member.name() + "\" is listed twice");
    }
  }
  return driver_of(leader).create_context(devices);
}

struct default_contexts {
  struct entry {
    // A live context holds its device, so no other device can have taken over this handle.
    detail::identity device_id;
    std::weak_ptr<detail::object_impl> shared;
  };

  std::mutex mutex;
  std::vector<entry> entries;
};

}  // namespace

context::context(list_view<device> devices) : context(create_checked_context(devices)) {}

platform context::get_platform() const {
  return detail::info(*this).devices.front().get_platform();
}
std::vector<device> context::get_devices() const { return detail::info(*this).devices; }

void detail::require_member(const context& owner, const device& target) {
  require_backend(target, owner.get_backend());
  const std::vector<device>& members = info(owner).devices;
  if (std::find(members.begin(), members.end(), target) == members.end()) {
    throw exception(errc::invalid, "the device \"" + target.name() + "\" is not in the context");
  }
}

const device& detail::only_device(std::span<const device> members) {
  if (members.size() == 1) return members.front();
  throw exception(errc::feature_not_supported,
                  "a " + std::string(to_string(members.front().get_backend())) +
                      " context has one device, not " + std::to_string(members.size()));
}

context detail::default_context(const device& target) {
  // Never destroyed, since a static destructor may make a queue.
  static auto& known = *new default_contexts;

  const identity device_id = impl_of(target).id;
  const std::lock_guard lock(known.mutex);
  std::erase_if(known.entries, [](const auto& entry) { return entry.shared.expired(); });
  for (const auto& entry : known.entries) {
    if (entry.device_id != device_id) continue;
    if (auto alive = entry.shared.lock()) return access::wrap<context>(std::move(alive));
  }
  context created(target);
  known.entries.push_back({device_id, access::pointer(created)});
  return created;
}

}  // namespace gpumock::rt
