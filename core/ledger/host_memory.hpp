// Touching the application's memory without trusting its pointers and sizes.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "core/ledger/lookup.hpp"
#include "core/os/guarded_access.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/result.hpp"

namespace gpumock::core {

// Fails with `code` if the pointer is null, or with out-of-bounds if the range is not all mapped.
Result<> require_host_range(const void* address, std::size_t size, Code code, const Role& role);

// An empty array may be null.
template <typename T>
Result<std::span<T>> host_array(T* first, std::size_t count, Code code, const Role& role) {
  if (count == 0) return std::span<T>{};
  TRY(require_host_range(first, saturating_multiply(count, sizeof(T)), code, role));
  return std::span<T>{first, count};
}

// For an input that may be a mapped file, which is slow to touch. Releases the lock meanwhile.
Result<std::span<const std::byte>> host_bytes(const void* first, std::size_t size, Code code,
                                              const Role& role);

Result<std::string> host_string(const char* text, Code code, const Role& role);

}  // namespace gpumock::core
