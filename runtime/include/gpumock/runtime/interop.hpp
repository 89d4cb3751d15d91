// From runtime objects to native handles, and back. Each back end's header gives its types and
// its ownership rule.
#pragma once

#include <gpumock/runtime/backend_traits.hpp>
#include <gpumock/runtime/graph.hpp>
#include <gpumock/runtime/queue.hpp>

namespace gpumock::rt {

template <backend Backend, typename Object>
backend_return_t<Backend, Object> get_native(const Object& object) {
  detail::require_backend(object, Backend);
  return detail::interop<Backend>::get_native(object);
}

template <backend Backend>
platform make_platform(const backend_input_t<Backend, platform>& native) {
  return detail::interop<Backend>::make_platform(native);
}

template <backend Backend>
device make_device(const backend_input_t<Backend, device>& native) {
  return detail::interop<Backend>::make_device(native);
}

template <backend Backend>
context make_context(const backend_input_t<Backend, context>& native) {
  return detail::interop<Backend>::make_context(native);
}

// For the rest, `owner` must be the context that the native object belongs to.

template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue>& native, const context& owner) {
  detail::require_backend(owner, Backend);
  return detail::interop<Backend>::make_queue(native, owner);
}

template <backend Backend>
event make_event(const backend_input_t<Backend, event>& native, const context& owner) {
  detail::require_backend(owner, Backend);
  return detail::interop<Backend>::make_event(native, owner);
}

template <backend Backend>
buffer make_buffer(const backend_input_t<Backend, buffer>& native, const context& owner) {
  detail::require_backend(owner, Backend);
  return detail::interop<Backend>::make_buffer(native, owner);
}

template <backend Backend>
program make_program(const backend_input_t<Backend, program>& native, const context& owner) {
  detail::require_backend(owner, Backend);
  return detail::interop<Backend>::make_program(native, owner);
}

template <backend Backend>
kernel make_kernel(const backend_input_t<Backend, kernel>& native, const context& owner) {
  detail::require_backend(owner, Backend);
  return detail::interop<Backend>::make_kernel(native, owner);
}

}  // namespace gpumock::rt
