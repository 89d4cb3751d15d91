// From the application's pointers to bytes.
#pragma once

#include "mock_level_zero/objects/memory.hpp"

namespace gpumock::level_zero {

// The bytes that a command of `user` will touch, in any kind of memory.
Result<core::Place> resolve_place(const void* pointer, size_t size, const Role& role,
                                  const core::Object& user, const Context& users_context);

}  // namespace gpumock::level_zero
