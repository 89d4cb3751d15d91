// The way between public objects and their implementations.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "backend.hpp"

namespace gpumock::rt::detail {

struct access {
  static const std::shared_ptr<object_impl>& pointer(const object& value) { return value.impl_; }
  static const argument& value(const kernel_arg& holder) { return holder.value_; }

  static node make_node(std::uint64_t graph, std::size_t index) { return {graph, index}; }
  static std::uint64_t graph_of(const node& value) { return value.graph_; }
  static std::size_t index_of(const node& value) { return value.index_; }

  static interop_handle make_handle(const native_site& site, keep_alive& kept) {
    return {site, kept};
  }

  template <typename Object>
  static Object wrap(std::shared_ptr<object_impl> impl) {
    return Object(std::move(impl));
  }
};

inline bool is_empty(const object& value) { return access::pointer(value) == nullptr; }

[[noreturn]] void throw_empty_object();

inline object_impl& impl_of(const object& value) {
  if (is_empty(value)) throw_empty_object();
  return *access::pointer(value);
}

template <typename Impl>
Impl& impl_as(const object& value) {
  return static_cast<Impl&>(impl_of(value));
}

inline const platform_info& info(const platform& of) { return impl_as<platform_impl>(of).info; }
inline const device_info& info(const device& of) { return impl_as<device_impl>(of).info; }
inline const context_info& info(const context& of) { return impl_as<context_impl>(of).info; }
inline const queue_info& info(const queue& of) { return impl_as<queue_impl>(of).info; }
inline const event_info& info(const event& of) { return impl_as<event_impl>(of).info; }
inline const buffer_info& info(const buffer& of) { return impl_as<buffer_impl>(of).info; }
inline const program_info& info(const program& of) { return impl_as<program_impl>(of).info; }
inline const kernel_info& info(const kernel& of) { return impl_as<kernel_impl>(of).info; }
inline const graph_info& info(const executable_graph& of) {
  return impl_as<executable_impl>(of).info;
}

inline const driver& driver_of(const object& value) { return driver_for(value.get_backend()); }

// Throws unless `target` is one of the context's devices.
void require_member(const context& owner, const device& target);
// For a back end whose contexts have one device each.
const device& only_device(std::span<const device> members);
void require_handle(native_handle native);

// The context of queues that are given none. It lasts only while something uses it.
context default_context(const device& target);

}  // namespace gpumock::rt::detail
