// For the classes of object that an application knows by a handle.
#pragma once

#include "core/ledger/object.hpp"

// Put this inside the class. It declares the `Handle` type, the `kind`, the usual `role` of such a
// parameter and, if the API has one for each type, the error code for an `invalid` handle.
#define KNOWN_BY(Type, ended, usual_role, ...)               \
  using Handle = Type;                                       \
  static constexpr ::gpumock::core::Kind kind{#Type, ended}; \
  __VA_OPT__(static constexpr auto invalid = __VA_ARGS__;)   \
  static constexpr const char* role = usual_role

namespace gpumock::core {

template <typename T>
typename T::Handle handle_of(const T& object) {
  return static_cast<typename T::Handle>(const_cast<void*>(object.address()));
}

template <typename T>
typename T::Handle handle_or_null(const T* object) {
  return object ? handle_of(*object) : nullptr;
}

}  // namespace gpumock::core
