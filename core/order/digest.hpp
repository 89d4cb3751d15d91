// Telling whether the application's memory has changed, or is gone, without faulting.
#pragma once

#include <cstdint>
#include <optional>

#include "core/ledger/shape.hpp"

namespace gpumock::core {

// Of all the bytes up to 4 MiB, and of evenly spread samples beyond. Empty if any is unmapped.
std::optional<std::uint64_t> digest_of(const std::byte* first, const Shape& shape);

// A byte of it that AddressSanitizer holds to be freed or out of scope; null if there is none.
const void* find_poison(const std::byte* first, const Shape& shape);

}  // namespace gpumock::core
