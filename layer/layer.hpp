// What every file of the layers uses.
#pragma once

#include <fmt/core.h>

#include "core/ledger/lookup.hpp"
#include "core/ledger/real_handles.hpp"
#include "core/ledger/reject.hpp"
#include "core/order/timeline.hpp"
#include "core/os/lock.hpp"

namespace gpumock::layer {

using core::Code;
using core::Failure;
using core::Kind;
using core::Object;
using core::Ref;
using core::Result;
using core::Role;
using core::Rule;
using core::Task;
using core::Tasks;

template <typename T, typename... Arguments>
T& create(const void* handle, Arguments&&... arguments) {
  const Ref<T> object = new T(std::forward<Arguments>(arguments)...);
  core::enter_ledger_as_real(*object, handle);
  return *object;
}

inline bool is_a(const Object& object, const Kind& kind) { return object.identity().kind == &kind; }

// Null unless the handle names a live object of that kind.
template <typename T = Object>
T* find_live(const void* handle, const Kind& kind) {
  Object* object = core::find_real_handle(handle);
  return object && is_a(*object, kind) && object->is_live() ? static_cast<T*>(object) : nullptr;
}

inline Failure reject_kind(const Object& object, const Kind& wanted, Code code, const Role& role) {
  return core::reject(
      Rule::invalid_handle, code,
      fmt::format("{} is {}, not a {}", role.text(), object.describe(), wanted.name), {&object});
}

inline Failure reject_garbage(const void* handle, const Kind& kind, Code code, const Role& role) {
  return core::reject(
      Rule::invalid_handle, code,
      fmt::format("{} is {}, which was never a {} of this driver", role.text(), handle, kind.name));
}

// The layer does not know why, but the fakes would say.
inline void report_refusal(Code code) {
  core::reject(Rule::invalid_call, code, "the driver refuses the call");
}

}  // namespace gpumock::layer
