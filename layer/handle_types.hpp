// What the layers know of a handle by its C++ type.
#pragma once

#include <type_traits>

namespace gpumock::layer {

// Null for a type that is no handle.
template <typename Handle>
inline constexpr auto type_of = nullptr;

// Under GCC's sanitizers, comparing an address with null is no constant.
template <typename T>
concept KnownHandle = std::is_pointer_v<decltype(type_of<T>)>;

}  // namespace gpumock::layer

// Outside any namespace.
#define TYPE_OF(Handle, type) \
  template <>                 \
  inline constexpr auto gpumock::layer::type_of<Handle> = &type
