// From the application's pointers to bytes.
#pragma once

#include "mock_level_zero/objects/engine.hpp"
#include "mock_level_zero/objects/memory.hpp"

namespace gpumock::level_zero {

// The bytes that a command of `user` will touch, in any kind of memory.
Result<core::Place> resolve_place(const void* pointer, size_t size, const Role& role,
                                  const core::Object& user, const Context& users_context);

// The same for a call that takes only what the driver allocated.
Result<core::Place> resolve_allocated(const void* pointer, size_t size, const Role& role,
                                      const core::Object& user, const Context& users_context);

// Rows and slices that begin `origin` bytes after the pointer.
Result<core::Place> resolve_pitched(const Engine& user, const void* pointer,
                                    const core::Shape& shape, size_t origin, const Role& role);

}  // namespace gpumock::level_zero
