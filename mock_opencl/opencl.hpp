// What every file of the fake OpenCL driver uses.
#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <utility>
#include <vector>

#include "core/ledger/host_memory.hpp"
#include "core/ledger/known_by.hpp"
#include "core/ledger/lookup.hpp"
#include "core/ledger/reject.hpp"

namespace gpumock::opencl {

using core::Failure;
using core::Ref;
using core::Result;
using core::Role;
using core::Rule;

const void* dispatch_table();

template <typename T>
std::vector<typename T::Handle> handles_of(const std::vector<T*>& objects) {
  std::vector<typename T::Handle> handles;
  handles.reserve(objects.size());
  for (const T* object : objects) handles.push_back(handle_of(*object));
  return handles;
}

template <typename T, typename... Arguments>
T& create(Arguments&&... arguments) {
  return core::create_with_handle<T>(dispatch_table(), std::forward<Arguments>(arguments)...);
}

template <typename T>
Result<T&> lookup(typename T::Handle handle, const Role& role = T::role, cl_int code = T::invalid) {
  return static_cast<T&>(TRY(core::lookup(handle, T::kind, code, role)));
}

template <typename T>
Result<> retain(typename T::Handle handle) {
  TRY(lookup<T>(handle)).retain();
  return {};
}

template <typename T>
Result<> release(typename T::Handle handle) {
  TRY(core::lookup_for_release(handle, T::kind, T::invalid, T::role)).release();
  return {};
}

// The object itself or the nearest of its parents that is a T; null if there is none.
template <typename T>
T* ancestor(core::Object* object) {
  if (!object || object->identity().kind == &T::kind) return static_cast<T*>(object);
  for (core::Object* parent : object->parents()) {
    if (T* found = ancestor<T>(parent)) return found;
  }
  return nullptr;
}

constexpr bool has_only(cl_bitfield flags, cl_bitfield allowed) { return (flags & ~allowed) == 0; }
constexpr bool has_any(cl_bitfield flags, cl_bitfield wanted) { return (flags & wanted) != 0; }
constexpr bool has_at_most_one(cl_bitfield flags, cl_bitfield among) {
  return ((flags & among) & ((flags & among) - 1)) == 0;
}

}  // namespace gpumock::opencl
