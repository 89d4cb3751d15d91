// The back end's objects.
#pragma once

#include <limits>
#include <memory>
#include <tuple>
#include <utility>

#include <gpumock/runtime/level_zero.hpp>

#include "access.hpp"
#include "level_zero/loader.hpp"

namespace gpumock::rt::detail::zero {

using level_zero::ownership;

inline constexpr std::uint64_t no_timeout = std::numeric_limits<std::uint64_t>::max();

inline identity identity_of(const void* handle) {
  return {backend::level_zero, erase_type(handle)};
}

// Not for a queue, whose handle is of either of two types.
template <typename Object>
auto handle_of(const Object& value) {
  return native_cast<backend_return_t<backend::level_zero, Object>>(impl_of(value).id.handle);
}

template <typename Handle>
owned<Handle> adopt(Handle native, ownership rule,
                    const entry_point<ze_result_t(Handle)>& destroy) {
  return {native, rule == ownership::transfer ? destroy.unchecked : nullptr};
}

// An implementation with no behaviour of its own.
template <typename Info, typename Handle>
struct holder : described<Info> {
  holder(owned<Handle> held, Info facts, std::optional<program> from = std::nullopt)
      : described<Info>(identity_of(held.get()), std::move(facts)),
        source(std::move(from)),
        native(std::move(held)) {}

  // A kernel's module, which must outlive it.
  std::optional<program> source;
  owned<Handle> native;
};

template <typename Object, typename Handle, typename Info>
Object wrap(owned<Handle> held, Info facts, std::optional<program> source = std::nullopt) {
  return access::wrap<Object>(
      std::make_shared<holder<Info, Handle>>(std::move(held), std::move(facts), std::move(source)));
}

// The kind of engine that a queue or a list is for.
struct queue_group {
  std::uint32_t ordinal;
  std::size_t widest_pattern;
};

// The first compute group, unless an ordinal is given.
queue_group find_queue_group(const device& target, std::optional<std::uint32_t> ordinal = {});
owned<ze_command_list_handle_t> create_list(const graph_info& where, const queue_group& group);
ze_command_queue_desc_t describe_queue(const queue_group& group);

struct driver_version {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned build = 0;

  std::string text() const;
  bool is_before(const driver_version& other) const {
    return std::tie(major, minor, build) < std::tie(other.major, other.minor, other.build);
  }
};

// Whether the loader wraps this driver's handles, as it may when there are several drivers.
bool has_wrapped_handles(const platform& owner);
driver_version version_of(const platform& owner);
// Throws unless the driver has the function.
void* fetch_by_name(const platform& owner, const char* name);

std::vector<platform> find_platforms();
std::vector<device> find_devices(const platform& owner);

program build_module(const context& owner, std::string_view spirv, const std::string& options);
kernel find_kernel(const program& source, const std::string& name);
range suggest_group_size(const launch_command& launch);

// Appends a copy, a fill or a launch. Nothing orders it after the list's earlier commands.
void encode(ze_command_list_handle_t list, const queue_group& group, const command& work);
// Later commands wait for `awaited`, or, if there are none, for all earlier commands.
void append_barrier(ze_command_list_handle_t list, ze_event_handle_t signalled = nullptr,
                    std::vector<ze_event_handle_t> awaited = {});

queue create_immediate_queue(const context& owner, const device& target);

}  // namespace gpumock::rt::detail::zero
