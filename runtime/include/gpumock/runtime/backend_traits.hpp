// The native types of a back end. Each back end's own header supplies them.
#pragma once

#include <type_traits>

#include <gpumock/runtime/object.hpp>

namespace gpumock::rt {

// Has `input_type<Object>`, which make_* takes, and `return_type<Object>`, which get_native gives.
template <backend Backend>
struct backend_traits;

template <backend Backend, typename Object>
using backend_input_t = typename backend_traits<Backend>::template input_type<Object>;
template <backend Backend, typename Object>
using backend_return_t = typename backend_traits<Backend>::template return_type<Object>;

namespace detail {

// The back end's implementation of get_native and make_*.
template <backend Backend>
struct interop;

void require_backend(const object& value, backend expected);
// The object's handle, which the application may use from now on.
native_handle export_handle(const object& value);

template <typename Native>
Native native_cast(native_handle handle) {
  if constexpr (std::is_pointer_v<Native>) {
    return reinterpret_cast<Native>(handle);
  } else {
    return static_cast<Native>(handle);
  }
}

template <typename Native>
native_handle erase_type(Native native) {
  if constexpr (std::is_pointer_v<Native>) {
    return reinterpret_cast<native_handle>(native);
  } else {
    return static_cast<native_handle>(native);
  }
}

}  // namespace detail
}  // namespace gpumock::rt
